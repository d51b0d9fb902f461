// The fast paths of Array methods, across elements kinds and holes.
const show = (array) => Array.from(array, (value, i) => (i in array ? String(value) : "_")).join(" ");

const mixed = [1, 2, 3];
mixed.push(0.5);
mixed.unshift("a");
print(show(mixed), mixed.shift(), mixed.pop(), mixed.length); // expect: a 1 2 3 0.5 a 0.5 3
print(show([1, 2, 3, 4, 5].toSpliced(1, 2, "x")), "|", show([1, , 3].slice(1))); // expect: 1 x 4 5 | _ 3
const spliced = [1, 2, 3, 4];
print(show(spliced.splice(1, 2, 1.5, 2.5, "z")), "|", show(spliced)); // expect: 2 3 | 1 1.5 2.5 z 4
print(show([].concat([1, , 2], 3, [0.5], [["n"]]))); // expect: 1 _ 2 3 0.5 n
print(show([0.5].concat([1, 2])), [0.5].concat([1, 2]).indexOf(2)); // expect: 0.5 1 2 2
print([0, 1].indexOf(-0), [NaN].indexOf(NaN), [NaN].includes(NaN), [, 1].includes(undefined));
// expect: 0 -1 true true
print(["ab", "c"].lastIndexOf("a".concat("b")), [1, 2, 1].lastIndexOf(1, -2), [1, 2].lastIndexOf(1, -3));
// expect: 0 0 -1
print(show([1, , 3, ,].map((x) => x * 2)), "|", show([1, , 3].reverse()), "|", show(Array(3).fill(0.5, 1)));
// expect: 2 _ 6 _ | 3 _ 1 | _ 0.5 0.5
print(show([1, [2, [3, [4]]]].flat(2)), "|", show([1, 2, 3, 4].copyWithin(1, 0, 3)));
// expect: 1 2 3 4 | 1 1 2 3

// A callback that changes the array sends the method back to the general path.
const shrinking = [1, 2, 3, 4];
print(show(shrinking.map((x) => (shrinking.pop(), x)))); // expect: 1 2 _ _
const emptied = [1, 2, 3];
print(show(emptied.slice({ valueOf: () => ((emptied.length = 1), 0) }))); // expect: 1 _ _

// So does a prototype with elements, or another species.
Array.prototype[1] = "inherited";
print(show([0, , 2].slice()), [0, , 2].indexOf("inherited")); // expect: 0 inherited 2 1
delete Array.prototype[1];
class Stack extends Array {}
print(Stack.of(1, 2).filter(Boolean) instanceof Stack, [1].slice() instanceof Stack); // expect: true false
Object.defineProperty(Array, Symbol.species, { value: Stack });
print([1].slice() instanceof Stack); // expect: true
Array.prototype[Symbol.isConcatSpreadable] = false;
print([1, 2].concat([3, 4]).length); // expect: 2

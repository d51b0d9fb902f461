// A large array loses its first elements without moving the rest, and stays an ordinary array.
const queue = Array(2100).fill(0);
let [sent, received, inOrder] = [0, 0, true];
for (let round = 0; round < 2300; round++) {
  queue.push({ number: ++sent });
  const item = queue.shift();
  if (item !== 0) inOrder &&= item.number === ++received;
}
print(inOrder, received, queue.length, queue[0].number, queue.at(-1).number); // expect: true 200 2100 201 2300

print(queue.splice(0, 4, "a")[3].number, queue[0], queue[1].number, queue.length); // expect: 204 a 205 2097
queue.unshift("b");
queue.length = 2;
print(queue.shift(), queue.shift(), queue.shift(), queue.length); // expect: b a undefined 0

// Kinds widen, and holes stay holes.
const numbers = Array(3000).fill(1);
delete numbers[2];
numbers.shift();
numbers[0] = 0.5;
print(numbers.shift(), 0 in numbers, numbers.shift(), numbers.indexOf(1), numbers.length); // expect: 0.5 false undefined 0 2997
numbers.splice(0, 2997);
print(numbers.push("only"), Object.keys(numbers), Object.freeze(numbers)[0]); // expect: 1 0 only

// This one is still alive when the heap is saved.
globalThis.kept = Array(3000).fill("kept");
kept.shift();

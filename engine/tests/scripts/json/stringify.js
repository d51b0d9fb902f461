function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

print(JSON.stringify({ a: undefined, b: [undefined, NaN, -0], 1: new String("s"), f() {} }));
// expect: {"1":"s","b":[null,null,0]}
print(JSON.stringify({ a: [1, {}], b: { c: undefined } }, null, "-").replaceAll("\n", "|"));
// expect: {|-"a": [|--1,|--{}|-],|-"b": {}|}
print(JSON.stringify({ a: 1, b: { a: 2, c: 3 } }, ["b", "a", "b"])); // expect: {"b":{"a":2},"a":1}
print(JSON.stringify([JSON.rawJSON("1e1000"), { toJSON: (key) => key }])); // expect: [1e1000,"1"]

// The keys are those at the start, but each value is read when its turn comes.
const changing = { a: { toJSON: () => (delete changing.b, (changing.c = changing.d = 9)) }, b: 1, c: 2 };
print(JSON.stringify(changing)); // expect: {"a":9,"c":9}

const ring = { list: [{}] };
ring.list[0].back = ring;
print(failure(() => JSON.stringify(ring)).replace(/\n +/g, " "));
// expect: TypeError: Converting circular structure to JSON --> starting at object with constructor 'Object' |     property 'list' -> object with constructor 'Array' |     index 0 -> object with constructor 'Object' --- property 'back' closes the circle
print(failure(() => JSON.stringify(1n)));
// expect: TypeError: Do not know how to serialize a BigInt

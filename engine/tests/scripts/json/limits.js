// no stress
function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

const deep = "[".repeat(300000) + "]".repeat(300000);
const parsed = JSON.parse(deep);
print(parsed.length); // expect: 1
print(failure(() => JSON.parse(deep, (key, value) => value)));
// expect: RangeError: Maximum call stack size exceeded
print(failure(() => JSON.stringify(parsed, (key, value) => value)));
// expect: RangeError: Maximum call stack size exceeded
print(failure(() => JSON.stringify(new Array(2 ** 31))));
// expect: RangeError: Invalid string length

// A circle far from the root, and an object that is merely there twice.
const chain = Array.from({ length: 100 }, () => ({}));
chain.reduce((outer, inner) => (outer.next = inner));
chain[80].twin = chain[81];
print(JSON.stringify(chain[0]).length); // expect: 1065
chain[99].next = chain[90];
print(failure(() => JSON.stringify(chain[0])).split("\n")[0]);
// expect: TypeError: Converting circular structure to JSON

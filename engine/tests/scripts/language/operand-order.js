// A variable that is used in place must keep the value that it had when it was read.
function sum(a) { return a + (a = 10) + a; }
print(sum(1)); // expect: 21

function call(a) { return ((x, y, z) => [x, y, z])(a, a++, a); }
print(call(1)); // expect: 1,1,2

function store(object) {
  const first = object;
  object.x = object = { x: "second" };
  return [typeof first.x, object.x];
}
print(store({})); // expect: object,second

function index(i) {
  const list = [];
  list[i] = i = 2;
  list[i++] = i++;
  return list;
}
print(index(0)); // expect: 2,,3

function callee(f) { return f(f = () => "new"); }
print(callee(() => "old")); // expect: old

function sometimes(a, change) { return a - (change ? (a = 100) : 1); }
print(sometimes(5, true), sometimes(5, false)); // expect: -95 4

function destructure(a) { let b; ({ a, b } = a); return [a, b]; }
print(destructure({ a: 1, b: 2 })); // expect: 1,2

function subject(a) {
  switch (a) {
    case (a = 2): return "changed";
    case 1: return "kept";
  }
}
print(subject(1)); // expect: kept

// Operands are converted from left to right, and a key only once.
const log = [];
const noisy = (name, value) => ({ [Symbol.toPrimitive]() { log.push(name); return value; } });
(function (left, right, key, object) {
  left > right;
  left * right;
  object[key] += 1;
  object[key]++;
})(noisy("left", 1), noisy("right", 2), noisy("key", "k"), { k: 0 });
print(log); // expect: left,right,left,right,key,key

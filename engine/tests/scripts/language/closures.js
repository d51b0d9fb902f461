function counters() {
  const made = [];
  for (let i = 0; i < 3; i++) made.push(() => i);
  for (const key in { a: 1, b: 2 }) made.push(() => key);
  for (var shared = 0; shared < 2; shared++) made.push(() => shared);
  return made.map((f) => f());
}
print(counters()); // expect: 0,1,2,a,b,2,2

function late() {
  const read = () => value;
  const before = read();
  var value = "set";
  return [String(before), read()];
}
print(late()); // expect: undefined,set

function mutual(n) {
  function even(n) { return n === 0 || odd(n - 1); }
  function odd(n) { return n !== 0 && even(n - 1); }
  return even(n);
}
print(mutual(10), mutual(7)); // expect: true false

function attempt(action) {
  try { return action(); } catch (error) { return `${error.name}: ${error.message}`; }
}
print(attempt(() => { early(); let x = 1; function early() { return x; } }));
// expect: ReferenceError: Cannot access 'x' before initialization
print(attempt(() => { switch (1) { case 0: let y = 1; case 1: return y; } }));
// expect: ReferenceError: Cannot access 'y' before initialization
print(attempt(() => { for (let i = 0; i < 2; i++) { if (i) z; let z = 1; } }));
// expect: ReferenceError: Cannot access 'z' before initialization
print(attempt(() => { const c = 1; c++; })); // expect: TypeError: Assignment to constant variable.
print(attempt(() => ((a = b, b) => a)()));
// expect: ReferenceError: Cannot access 'b' before initialization

function defaults(a, read = () => a) { var a = "body"; return [a, read()]; }
print(defaults("parameter")); // expect: body,parameter

function aliased(a, b) { arguments[0] = "first"; b = "second"; return [a, arguments[1]]; }
print(aliased(1, 2)); // expect: first,second

// Aliasing is left out only where it cannot show.
const overwrite = (list) => { list[0] = "changed"; return []; };
print((function (a) { overwrite(arguments); return a; })(1)); // expect: changed
print((function (a) { const read = () => a; overwrite(arguments); return read(); })(1)); // expect: changed
print((function (a) { var b; for (var i = 0; i < 2; i++) { b = a; overwrite(arguments); } return b; })(1)); // expect: changed
print((function (a) { var b; [b = a] = overwrite(arguments); return b; })(1)); // expect: changed
print((function (a) { a = "changed"; return arguments[0] + arguments.length; })(1)); // expect: changed1

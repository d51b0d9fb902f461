function failure(action) {
  try {
    action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

// Each change comes after the direct paths have run, and must end them.
const replace = () => "aa".replace(/a/g, "b");
print(replace(), /a/.test("a")); // expect: bb true

const frozen = Object.freeze(/a/g);
print(failure(() => frozen.test("a")).split(":")[0]); // expect: TypeError

const global = Object.getOwnPropertyDescriptor(RegExp.prototype, "global");
Object.defineProperty(RegExp.prototype, "global", { get: () => undefined });
print(replace()); // expect: ba
Object.defineProperty(RegExp.prototype, "global", global);
print(replace()); // expect: bb

const exec = RegExp.prototype.exec;
const late = { toString: () => ((RegExp.prototype.exec = () => null), "b") };
print("aa".replace(/a/g, late), /a/.test("a")); // expect: aa false
RegExp.prototype.exec = exec;
print(replace()); // expect: bb

const recompiled = /a/;
print(recompiled.compile("b", "i").test("B"), /a/.test("B")); // expect: true false
print(failure(() => new RegExp("(", "g")));
// expect: SyntaxError: Invalid regular expression: /(/g: Unterminated group
print(failure(() => new RegExp("a", "gg")));
// expect: SyntaxError: Invalid flags supplied to RegExp constructor 'gg'

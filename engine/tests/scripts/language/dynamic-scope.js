var x = "global";
function declares() {
  const before = x;
  eval("var x = 'local'; function made() { return x; }");
  const during = made();
  eval("delete x");
  return [before, during, x];
}
print(declares()); // expect: global,local,global

function strict() { "use strict"; let a = 1; eval("var hidden = a++"); return [a, typeof hidden]; }
print(strict()); // expect: 2,undefined

function clashes() { let a; try { eval("var a"); } catch (error) { return error.name; } }
print(clashes()); // expect: SyntaxError

class Private { #value = 7; read() { return eval("(() => eval('this.#value'))()"); } }
print(new Private().read()); // expect: 7

const object = { x: "property", receiver() { return this === object; }, hidden: 1, [Symbol.unscopables]: { hidden: true } };
with (object) {
  print(x, receiver(), typeof hidden); // expect: property true undefined
  var x = "assigned";
}
print(object.x, x); // expect: assigned global

// Annex B copies a block's function to a variable, unless that would clash.
function blocks() {
  const before = typeof copied;
  let kept = "let";
  { function copied() {} function kept() {} }
  return [before, typeof copied, kept];
}
print(blocks()); // expect: undefined,function,let

// The same text is parsed once, but sees each caller's scope and makes its own objects.
{
  const template = (strings) => strings;
  const read = (value) => eval("[value, template`a`]");
  const readStrictly = (other, value) => { "use strict"; return eval("[value, template`a`]"); };
  const [first, second, third] = [read(1), read(2), readStrictly(0, 3)];
  print(first[0], second[0], third[0], first[1] === second[1]); // expect: 1 2 3 false
}

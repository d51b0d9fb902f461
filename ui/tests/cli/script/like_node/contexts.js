const vm = require('node:vm');

console.log(vm.runInThisContext('var declared = 2; declared * 3'), globalThis.declared);
console.log(vm.compileFunction('return a + b', ['a', 'b'])(1, 2));

const sandbox = vm.createContext({ count: 1, Math: { abs: () => 'replaced' } });
const step = new vm.Script(
  'count += 1; var kept = count; implicit = typeof process; function next() { return ++kept; }',
);
step.runInContext(sandbox);
step.runInContext(sandbox);
console.log(
  sandbox.next(),
  sandbox.count,
  sandbox.kept,
  sandbox.implicit,
  Object.keys(sandbox).sort(),
);
const readLater = vm.runInContext('let hidden = 5; () => later + hidden + Math.abs(-1)', sandbox);
sandbox.later = 1;
console.log(readLater(), 'hidden' in sandbox, vm.isContext(sandbox), vm.isContext({}));

const list = vm.runInNewContext('Array.prototype.extra = 1; [this.a, globalThis.a]', { a: 7 });
console.log(list, list instanceof Array, Array.isArray(list), [].extra);
for (const code of ['missing', 'let a; let a', '\nnull.a']) {
  try {
    vm.runInNewContext(code, {}, { filename: 'named.js' });
  } catch (error) {
    console.log(error.name, /named\.js:\d/.exec(code.includes('let') ? '' : error.stack)?.[0]);
  }
}

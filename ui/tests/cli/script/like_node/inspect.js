const util = require('util');
const show = (...values) => values.forEach((value) => console.log(value));
const bare = (error) =>
  Object.assign(error, { stack: `${error.name}: ${error.message}\n    at here` });

show(
  0,
  -0,
  1.5,
  1e21,
  NaN,
  10n,
  null,
  undefined,
  true,
  Symbol('s'),
  [''],
  ["it's"],
  ['"\'`'],
  ['\n\x01\ud800😀'],
);
show({}, [], [[]], { a: { b: { c: { d: 1 } } } }, [[[[1]]]], {
  'a-b': 1,
  2: 2,
  $x: 3,
  _y: 4,
  [Symbol('k')]: 5,
});
show([1, , , 4], new Array(5), Object.assign([1], { extra: true }), Object.assign([], { 1e9: 1 }));
show(
  Array.from({ length: 120 }, (_, i) => i * i),
  Array.from({ length: 30 }, (_, i) => `word${i}`),
);
show(
  Array.from({ length: 8 }, (_, i) => ({ id: i })),
  [...'abcdefghijklmnopqrstuvwxyz'],
  ['日本語', 'é', 'x', 'y', 'z', 'w', 'v'],
);
show(
  { text: 'long line of words '.repeat(6) + '\nsecond line\n' },
  { first: 'x'.repeat(40), second: 'y'.repeat(40) },
);
show(
  new Map([[{ k: 1 }, new Set([1, 'two'])]]),
  new Map(),
  new Set(),
  new WeakSet(),
  new WeakMap(),
);
show(
  new Map([[1, 2]]).entries(),
  new Map([[1, 2]]).keys(),
  new Set([1]).values(),
  [1][Symbol.iterator](),
  (function* () {})(),
);
show(
  function named() {},
  () => {},
  async () => {},
  function* g() {},
  async function* h() {},
  Math.max,
  Object.assign(() => {}, { x: 1 }),
);
class Point {
  x = 1;
  #hidden = 2;
  get y() {
    return this.#hidden;
  }
  static origin = 0;
}
class List extends Array {}
class Tagged {
  get [Symbol.toStringTag]() {
    return 'tag';
  }
}
show(
  Point,
  class extends Point {},
  new Point(),
  List.of(1, 2),
  new Tagged(),
  new (class Bag extends Map {})([[1, 2]]),
  { a: { b: { c: new Point() } } },
);
show(
  Object.create(null),
  Object.create(Object.create(null)),
  Object.setPrototypeOf([1], null),
  Math,
  JSON,
  Point.prototype,
);
show(
  {
    get a() {
      return 1;
    },
    set b(_) {},
    get c() {
      return 1;
    },
    set c(_) {},
  },
  (function () {
    return arguments;
  })(1, 2),
);
show(
  new Date(0),
  new Date(NaN),
  /a\/b/gi,
  Object.assign(/x/, { p: 1 }),
  new Number(-0),
  new String('ab'),
  Object(1n),
  Object(Symbol('b')),
  new Boolean(false),
);
show(
  new Uint8Array(3),
  new Float64Array([1.5, -0]),
  new BigInt64Array(1),
  new Uint16Array(0),
  new ArrayBuffer(2),
  new DataView(new ArrayBuffer(1)),
  Buffer.from('hi'),
);
const rejected = Promise.reject(3);
rejected.catch(() => {});
show(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected, new Proxy({ a: 1 }, {}));
const loop = { name: 'loop', list: [] };
loop.list.push(loop, { loop });
show(loop);
class Oops extends Error {}
show(
  bare(new TypeError('bad')),
  { nested: bare(new Error('inner')) },
  bare(Object.assign(new Oops('x'), { code: 1 })),
  bare(new Error('outer', { cause: 'why' })),
);
show(Object.assign(new Error('no frames'), { stack: '' }), bare(new AggregateError([1], 'many')));
show({ [util.inspect.custom]: (depth) => `custom ${depth}\nline` }, [
  { [util.inspect.custom]: () => ({ other: 1 }) },
]);

const sample = {
  b: [1, { c: [2, { d: 3 }] }],
  a: 'text',
  get g() {
    return 5;
  },
  n: 1234567.12345,
};
for (const options of [
  { depth: null },
  { depth: 0 },
  { compact: false },
  { compact: true, breakLength: 30 },
  { sorted: true },
  { getters: true },
  { colors: true },
  { breakLength: Infinity, depth: 9 },
  { maxArrayLength: 1, maxStringLength: 2 },
  { showHidden: true },
  { numericSeparator: true },
]) {
  console.log(util.inspect(sample, options));
}

console.log(
  '%s %d %i %f %j %o %O %c%% %x',
  'a',
  '4.5',
  4.5,
  '1.5',
  { a: 1 },
  [1],
  { b: 2 },
  'css',
  'rest',
  1,
);
console.log('%s|%s|%s|%s|%s|%d|%s', 1n, -0, { a: { b: 1 } }, { toString: () => 'own' }, null, {}, [
  1,
  [2],
]);
console.log('%s %s', 'only one');
console.log('100%%');
console.log(1, 'two', ['three']);
console.log();
console.group('group');
console.info({ a: 'x'.repeat(50), b: 'y'.repeat(50) });
console.group();
console.debug('two\nlines');
console.groupEnd();
console.groupEnd();
console.count();
console.count();
console.countReset();
console.count('k');
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: 0 });
console.table([{ a: 1, b: 'two' }, { a: [1, 2, 3, 4], c: { x: 1, y: 2, z: 3 } }, 5]);
console.table({ first: { 名: '値' }, second: [1] });
console.table([{ a: 1, b: 2 }], ['b']);
console.table(new Map([['k', { v: 1 }]]));
console.table(new Set([1, 'a']));
console.table('plain');

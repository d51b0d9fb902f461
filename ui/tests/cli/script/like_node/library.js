const assert = require('assert');
const EventEmitter = require('events');
const querystring = require('querystring');
const url = require('url');
const util = require('util');
const attempt = (action) => {
  try {
    console.log('returned', action());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};

const address = new URL('../b c/./é?x=1&y=%20#top', 'https://user:pw@EXAMPLE.com:443/a/b/');
address.searchParams.append('z', 'a&b');
address.searchParams.delete('x');
address.port = 8080;
console.log(
  address,
  `${address}`,
  JSON.stringify(address),
  URL.canParse('nope'),
  new URL('http://bücher.example').host,
);
const params = new URLSearchParams({ b: 2, a: 'é +' });
params.sort();
console.log(params, `${params}`, [...params], params.size, new URLSearchParams());
attempt(() => new URL('nope'));
console.log(
  url.pathToFileURL('/a b/#?%.js').href,
  url.fileURLToPath('file:///a%20b'),
  url.resolve('/a/b', '../c?d'),
);
console.log(
  { ...url.parse('http://u:p@Host:81/p?a=1&a=2#h', true) },
  url.format({ protocol: 'https', hostname: 'h', pathname: 'p', query: { q: 'x y' } }),
);
console.log(querystring.parse('a=1+2&b&c=%zz'), querystring.stringify({ a: [1, 2], b: null }));

function Old() {
  EventEmitter.call(this);
}
util.inherits(Old, EventEmitter);
const emitter = new Old();
const listener = (...args) => console.log('on', args);
emitter
  .on('e', listener)
  .once('e', () => console.log('once'))
  .prependListener('e', () => console.log('first'));
console.log(
  emitter.emit('e', 1),
  emitter.emit('e', 2),
  emitter.emit('none'),
  emitter.off('e', listener).listenerCount('e'),
  emitter.eventNames(),
);
attempt(() => emitter.emit('error', 'text'));
EventEmitter.once(emitter, 'later').then(console.log);
emitter.emit('later', 1, 2);

const cyclic = () => {
  const object = {};
  return (object.self = object);
};
const pairs = [
  [1, '1'],
  [NaN, NaN],
  [0, -0],
  [
    [1, , 3],
    [1, undefined, 3],
  ],
  [{ a: 1 }, Object.assign(Object.create(null), { a: 1 })],
  [cyclic(), cyclic()],
  [new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])],
  [new Map([[1, 2]]), new Map([[1, '2']])],
  [new Date(1), new Date(2)],
  [Uint8Array.of(1), Uint8Array.of(1)],
  [new Error('a'), new Error('b')],
  [/a/g, /a/],
];
for (const [a, b] of pairs) {
  const holds = (check) => {
    try {
      return check(a, b) ?? true;
    } catch (error) {
      return error.code;
    }
  };
  console.log(
    holds(assert.equal),
    holds(assert.deepEqual),
    holds(assert.deepStrictEqual),
    util.isDeepStrictEqual(a, b),
  );
}
attempt(() => assert.strictEqual(1, 2));
attempt(() => assert.strictEqual('a long string', 'a long strong'));
attempt(() => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3] }));
attempt(() => assert.equal(1, 2));
attempt(() => assert.notStrictEqual(1, 1));
attempt(() => assert.ok(false, 'mine'));
attempt(() => {
  assert.ok([].includes(')'));
});
attempt(() => assert.match('abc', /x/));
attempt(() => assert.throws(() => {}, TypeError));
attempt(() => assert.throws(() => null.x, { name: 'TypeError', message: /null/ }));
attempt(() => assert.throws(() => null.x, RangeError));
attempt(() => assert.strict.ifError('bad'));
assert.rejects(Promise.resolve()).catch((error) => console.log(error.message));

console.log(
  util.types.isPromise(Promise.resolve()),
  util.types.isUint8Array(Buffer.of()),
  util.types.isGeneratorFunction(function* () {}),
  util.types.isNativeError({}),
);
console.log(
  util.parseArgs({
    args: ['-vn3', '--name=x', 'file', '--', '-z'],
    allowPositionals: true,
    options: {
      verbose: { type: 'boolean', short: 'v' },
      n: { type: 'string', short: 'n' },
      name: { type: 'string', multiple: true },
    },
  }),
);
console.log(util.stripVTControlCharacters('\x1b[31mred\x1b[39m'), util.format('%s=%d', 'a', 1));
util.callbackify(async (x) => x + 1)(1, console.log);

performance.mark('a', { startTime: 1 });
performance.mark('b', { startTime: 4 });
console.log(
  performance.measure('m', 'a', 'b').duration,
  performance.getEntriesByType('mark').map((mark) => mark.name),
  performance.now() > 0,
);
process.env.NUMBER = 1;
console.log(
  [process.env.NUMBER],
  process.argv.slice(2),
  typeof process.pid,
  process.hrtime(process.hrtime())[0],
  `${process}`,
  global === globalThis,
);

// No index may be taken for a name, wherever in the heap the names lie.
let misplaced = 0;
for (let index = 0; index < 1 << 16; index++)
  if (Object.assign({}, { [index]: true })[index] !== true) misplaced++;
console.log(misplaced);

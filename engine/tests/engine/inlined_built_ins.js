// Warms each function up on ordinary input, then hands it every odd one, and prints all outcomes.
const show = (value) =>
  Array.isArray(value)
    ? `${value.constructor.name}(${value.length})[${Object.keys(value).map((key) => `${key}:${show(value[key])}`)}]`
    : Object.is(value, -0) ? '-0' : typeof value === 'object' && value ? JSON.stringify(value) : String(value);

function check(run, usual, odd) {
  for (const make of odd) {
    // A copy of its own for each, so that no earlier failure has stopped the guessing.
    const copy = (0, eval)(`(${run})`);
    let outcome;
    for (let round = 0; round < 60; round++) outcome = copy(...usual());
    for (let round = 0; round < 2; round++) {
      try {
        print(show(outcome), show(copy(...make())));
      } catch (error) {
        print(show(outcome), error.name, /\bat Array\.(forEach|map)|\bat (forEach|map) /.test(error.stack));
      }
    }
  }
}

class Stack extends Array {}
const arrays = [
  () => [[1, , 3, ,]],
  () => [[]],
  () => [[0.5, 'a', null]],
  () => [Stack.of(1, 2, 3)],
  () => [Object.freeze([1, 2])],
  () => [[1, 2, 3], (array) => array.pop()],
  () => [[1, 2, 3], (array) => array.push(9)],
  () => [[1, 2, 3], (array) => void (array[5000] = 1)],
  () => [[1, 2, 3], () => null.x],
];
const numbers = () => [[1, 2, 3, 4]];
check((a, change) => { let sum = 0; a.forEach((x, i, all) => { sum += x * i; change?.(all); }); return sum; }, numbers, arrays);
check((a, change) => a.map((x, i, all) => (change?.(all), x * 2)), numbers, arrays);
check((a, change) => a.filter((x, i, all) => (change?.(all), x & 1)), numbers, arrays);
check((a) => [a.some((x) => x === undefined), a.every((x) => x > 0)], numbers, arrays.slice(0, 3));
check((a) => [a.find((x) => !(x < 3)), a.findIndex((x) => x === undefined)], numbers, arrays.slice(0, 3));
check((a) => [a.reduce((sum, x) => sum + x, 10), a.reduce((sum, x) => sum * x)], numbers, [...arrays.slice(0, 3), () => [[, 2, 3]]]);
check((a) => a.map((x) => a.map((y) => ({ x, y }).x + y)), numbers, arrays.slice(0, 3));

check((n) => [new Array(n), Array(n, n), new Array()], () => [3], [0, -1, 1.5, 'a'].map((n) => () => [n]));

const texts = ['', 'é', '€', 'mm', 5, undefined].map((text) => () => [text]);
check((s) => [s >= 'a', 'z' < s, s <= s + '', s[0] === 'm', s[0] < 'n', s[0] == 'mm'], () => ['m'], texts);
check((v) => { const type = typeof v; return [type == 'object', 'string' === type, type === 'other']; }, () => ['m'], [...texts, () => [null]]);
const ranges = [[-2, -1], [4, 2], [2, 99], [-99, 0], [1.5, 3], [1, undefined]].map((range) => () => range);
check((a, b) => ['abcdef'.slice(a, b), 'abcdef'.substring(a, b), 'abcdef'.slice(a)], () => [1, 3], ranges);

const values = [NaN, Infinity, 0.5, -0, 2 ** 53, '1', null].map((value) => () => [value]);
check((v) => [Number.isNaN(v), Number.isFinite(v), Number.isInteger(v), isNaN(v), isFinite(v)], () => [1.5], values);
check((v) => [Math.max(v, 0, -1), Math.min(3, 2, v, 0)], () => [1], values);

const view = (options) => new DataView(new ArrayBuffer(24, options), 4, 16);
function detached() {
  const result = view();
  result.buffer.transfer();
  return result;
}
check(
  (d, at, v) => {
    d.setInt32(at, v);
    d.setUint16(at + 4, v);
    d.setInt16(at + 6, v, true);
    d.setFloat64(8, v, true);
    return [d.getUint32(at), d.getInt32(at, true), d.getInt16(at + 4), d.getUint16(at + 6), d.getInt8(at), d.getFloat32(12, true)];
  },
  () => [view(), 0, -0x1234567],
  [() => [view(), 9, 1], () => [view(), -1, 1], () => [view(), 1, NaN], () => [detached(), 0, 1], () => [view({ maxByteLength: 64 }), 0, 7]],
);

globalThis.bound = function (a, b) { return [this.x, a, b]; }.bind({ x: 1 }, 2);
check((b) => bound(b), () => [3], [() => ['a']]);

const sources = [{ b: 1, a: 2 }, { get a() { return 7; } }, { 0: 1, a: 1 }, { z: 5 }, JSON.parse('{"__proto__":{"q":1}}'), null];
check((o) => [{ z: 0, ...o }, Object.assign({}, o)], () => [{ a: 1, b: 2 }], sources.map((source) => () => [source]));

// The type of a guessed result settles these tests, so nothing else uses the result.
for (const test of [(a, b) => isNaN(a % b), (a, b) => Number.isInteger(a % b), (a, b) => isFinite(a % b)]) {
  check(test, () => [7, 3], [() => [7, 0]]);
}

const indexes = [-1, -5, 3, 4, 1.5, '1', undefined].map((index) => () => [[1, 2, 3, 4], index]);
check((a, i) => a.at(i), () => [[1, 2, 3], -1], [...indexes, ...arrays.slice(0, 5).map((make) => () => [...make(), 1])]);
const holders = [{}, { b: 1, a: 1 }, Object.create({ a: 1 }), [1], 'a', null, () => {}, new Proxy({}, { has: () => true })];
const pairs = [...holders.map((holder) => () => [holder, 'a']), ...[0, 'b', ['a'], Symbol.iterator].map((key) => () => [{ a: 1, 0: 1 }, key])];
check((o, k) => k in o, () => [{ a: 1 }, 'a'], pairs);
check((o, k) => [Object.hasOwn(o, k), Object.prototype.hasOwnProperty.call(o, k)], () => [{ a: 1 }, 'a'], pairs);

const resizable = () => new Uint8Array(new ArrayBuffer(3, { maxByteLength: 8 }));
const views = [() => [Int8Array.of(-1)], () => [new Uint8Array()], () => [[7, 8]], () => [resizable(), (v) => v.buffer.resize(5)], () => [Uint8Array.of(1, 2), (v) => v.buffer.transfer()]];
const visit = (v, change) => { const all = []; for (const x of v) all.push(x), change?.(v); return all; };
check(visit, () => [Uint8Array.of(1, 255)], views);
check(visit, () => [Uint32Array.of(1, 2)], [() => [Uint32Array.of(2 ** 32 - 1)], () => [BigInt64Array.of(1n)]]);
check(visit, () => [[1, 2]], views);

check((v) => [Boolean(v), Number(+v), String(+v), String(`${v}`)], () => [1], [...values, () => [''], () => [[]]]);
const instances = [new Stack(), {}, 1, Object.create(null), new Proxy([], {})].map((value) => () => [value]);
check((v) => [v instanceof Array, v instanceof Object], () => [[]], instances);
globalThis.Branded = class { #brand; static has = (o) => #brand in o; };
const strangers = [Object.create(new Branded()), new Proxy(new Branded(), {}), {}, 1].map((value) => () => [value]);
check((o) => Branded.has(o), () => [new Branded()], strangers);

// Generates programs from seeds, runs them, and prints a digest of what each did.
//
// The programs are built to break an optimiser: their functions first see small integers, then
// other numbers, then anything, while prototypes, globals and arrays change underneath them. Every
// tier must print the same lines. `SEEDS` is `[first, count]`; with `SHOW`, sources are printed.

let state = 1;

function random(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 8) % bound;
}

const pick = (items) => items[random(items.length)];
const several = (most, make) => Array.from({ length: random(most + 1) }, make);

const INTEGERS = ['0', '1', '2', '3', '7', '-1', '-5', '31', '255', '65536', '2147483647', '-2147483648'];
const DOUBLES = ['0.5', '-0', '-1.5', '2.5', 'NaN', 'Infinity', '4294967295', '2147483648', '1e21'];
const ODDITIES = ['undefined', 'null', 'true', 'false', '""', '"7"', '"x"', '"héllo€"', '3n', 'symbol'];
const NAMES = ['x', 'y', 'z', 'length', 'w'];
const ARRAYS = ['ints', 'doubles', 'things', 'holey'];
const VIEWS = ['i32', 'u32', 'u8', 'clamped', 'i16', 'f32', 'f64'];
const METHODS = ['forEach', 'map', 'filter', 'some', 'every', 'find', 'findIndex', 'reduce'];
const CALLBACKS = ['item', 'item * m', 'at > n', '(u = item)', 'm++ & 1', '({ x: item })', 'item.x', 'at === 2 && all.pop?.()'];

const PRELUDE = `
  const symbol = Symbol('s');
  let digest = 0, shared = 1;
  function note(value, depth = 0) {
    let text = typeof value;
    if (text === 'object' && value !== null) {
      if (value instanceof Error) text = value.name;
      else if (depth < 2) for (const key of Object.keys(value)) { note(key); note(value[key], depth + 1); }
    } else if (text !== 'function') text += Object.is(value, -0) ? '-0' : String(value);
    for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) | 0;
    return value;
  }
  const cut = (value) => typeof value === 'string' && value.length > 24 ? value.length : value;
  function Point(x, y) { this.x = x; this.y = y; }
  Point.prototype.sum = function (z) { return this.x + this.y + z; };
  Point.prototype.z = 5;
  class Base {
    #secret = 1;
    constructor(x) { this.x = x; }
    get z() { return this.#secret; }
    set z(value) { this.#secret = value; }
    sum(z) { return this.x * z; }
    static has(value) { return typeof value === 'object' && value !== null && #secret in value; }
  }
  class Derived extends Base {
    y = 2;
    constructor(x, y) { super(x); if (y) this.y = y; }
    sum(z) { return super.sum(z) - this.y; }
  }
  class Implicit extends Derived {}
  function Forwarding() { this.start.apply(this, arguments); }
  Forwarding.prototype = { start(x, y) { this.y = y; this.x = x; }, sum() { return arguments.length; } };
  const sneaky = { valueOf() { return ++shared & 15; } };
  const ints = [1, 2, 3, 4], doubles = [0.5, 1, 2.5], things = [{ x: 1 }, 'a', 3], holey = [1, , 3, , 5];
  const i32 = new Int32Array(8), u32 = new Uint32Array(i32.buffer), f32 = new Float32Array(i32.buffer);
  const f64 = new Float64Array(i32.buffer), i16 = new Int16Array(8), u8 = new Uint8Array(8), clamped = new Uint8ClampedArray(8);
  const bytes = new DataView(i16.buffer, 2), bound = Point.prototype.sum.bind({ x: 1, y: 2 });
  const map = new Map(), point = new Point(1, 2), derived = new Derived(3, 4);
  const each = (list, visit) => { for (let at = 0; at < list.length && at < 4; at++) visit(list[at], at); };
  const spread = (...rest) => new Point(...rest);
  globalThis.counter = 0;
`;

const CHANGES = [
  'Point.prototype.z = 0.5', 'delete Point.prototype.z', 'Point.prototype.sum = function () { return -1; }',
  'Base.prototype.sum = (z) => z', 'Base.prototype.w = "w"', 'delete point.x', 'point.w = 1.5', 'Object.freeze(derived)',
  'ints[1] = 0.25', 'ints.length = 1', 'doubles[0] = "d"', 'holey[2000] = 1', 'Object.freeze(things)', 'delete ints[0]',
  'Object.setPrototypeOf(holey, [9, 8, 7, 6])', 'Point.prototype = { x: 9, sum() { return 2; } }', 'counter = "c"', 'i16.buffer.transfer()',
  'Object.defineProperty(Point.prototype, "y", { get() { return 4; }, set(value) { note(value); }, configurable: true })',
];

/** One function's generator. `callable` is how many functions it may call. */
function functionSource(callable, kind) {
  let names = 0;
  let budget = 14;
  const variable = () => pick(['a', 'b', 'c', 'u', 'v']);
  const index = (depth) => pick([() => `${number(depth)} & 3`, () => `${number(depth)} & 7`, () => 'i', () => '1', () => `(${number(depth)}) % 11`])();
  const key = () => (random(2) ? `"${pick(NAMES)}"` : `"xyzw"[${index(0)}]`);

  function number(depth) {
    if (depth <= 0) return pick(['n', 'm', 'i', 'n', 'm', `(${pick(INTEGERS)})`, `(${pick(random(3) ? INTEGERS : DOUBLES)})`]);
    const operand = () => (random(4) ? number(depth - 1) : value(depth - 1));
    return pick([
      () => `(${number(depth - 1)} + ${number(depth - 1)})`,
      () => `((${number(depth - 1)} + ${number(depth - 1)} - ${number(0)}) | 0)`,
      () => `(${operand()} ${pick(['-', '*', '/', '%', '&', '|', '^', '<<', '>>', '>>>'])} ${operand()})`,
      () => `(${operand()} ${pick(['-', '*', '%', '&', '>>>'])} ${pick(INTEGERS)})`,
      () => `(${pick(['-', '~', '+'])}${operand()})`,
      () => `Math.${pick(['floor', 'ceil', 'round', 'trunc', 'abs', 'sqrt', 'fround', 'clz32', 'sign'])}(${operand()})`,
      () => `Math.${pick(['min', 'max', 'imul'])}(${operand()}, ${operand()})`,
      () => `(${number(0)} ** 2)`,
      () => `(${pick(['n++', '--n', 'm--', '++m'])})`,
      () => `(+${pick(VIEWS)}[${index(depth - 1)}])`,
      () => `(${test(depth - 1)} ? ${number(depth - 1)} : ${number(depth - 1)})`,
      () => `bytes.get${pick(['Int8', 'Uint16', 'Int16', 'Int32', 'Uint32'])}(${index(depth - 1)}${pick(['', ', true'])})`,
      () => `Math.${pick(['min', 'max'])}(${number(0)}, ${operand()}, ${number(0)})`,
      () => `"héllo€ab".charCodeAt(${index(depth - 1)})`,
      () => number(0),
    ])();
  }

  function test(depth) {
    const operand = () => (random(2) ? number(depth) : value(depth));
    return pick([
      () => `(${operand()} ${pick(['<', '>', '<=', '>=', '==', '!=', '===', '!=='])} ${operand()})`,
      () => `(${number(depth)} ${pick(['<', '>=', '==='])} ${number(0)})`,
      () => `(typeof ${value(depth)} === "${pick(['number', 'object', 'string', 'function', 'undefined', 'boolean'])}")`,
      () => `(${value(depth)} instanceof ${pick(['Point', 'Base', 'Derived', 'Array'])})`,
      () => `${pick(['Array.isArray', 'Base.has', 'Number.isInteger', 'isNaN', 'isFinite', '!', '!!'])}(${operand()})`,
      () => `(${variable()} == null)`,
      () => `(${key()} in ${object(depth)})`,
      () => `Object.hasOwn(${object(depth)}, ${key()})`,
      () => `("héllo€ab"[${index(0)}] ${pick(['<', '>=', '==', '==='])} ${pick(['"l"', '"ll"', '"7"', variable()])})`,
    ])();
  }

  function object(depth) {
    const part = () => value(depth - 1);
    return pick([
      () => `({ x: ${part()}, y: ${part()} })`,
      () => `({ y: ${number(depth - 1)}, x: ${part()}, sum(z) { return z; } })`,
      () => `new ${pick(['Point', 'Base', 'Derived', 'Implicit', 'Forwarding'])}(${part()}, ${part()})`,
      () => `[${several(3, () => (random(2) ? part() : number(depth - 1)))}]`,
      () => `spread(${random(4) ? several(3, part) : `...${pick(['ints', 'doubles', 'u8'])}`})`,
      () => `({ w: 1, ...${pick(['o', 'p', 'derived'])} })`,
      () => `new Array(${index(0)})`,
      () => pick(['point', 'derived', 'o', 'o', 'o', 'p', 'p', ...ARRAYS]),
      () => pick(['o', 'p']),
    ])();
  }

  function value(depth) {
    if (depth <= 0) return random(8) ? pick([variable(), variable(), number(0), 'shared', 'counter']) : pick([...ODDITIES, 'sneaky']);
    const part = () => value(depth - 1);
    return pick([
      () => number(depth),
      () => test(depth - 1),
      () => object(depth),
      () => `cut(${part()} + ${part()})`,
      () => `cut(\`<\${${part()}}>\`)`,
      () => `${object(depth)}.${pick(NAMES)}`,
      () => `${variable()}?.${pick(NAMES)}`,
      () => `${pick(['o', 'p'])}[${random(3) ? key() : index(0)}]`,
      () => `${pick([...ARRAYS, '[a, n]'])}.at(${number(0)})`,
      () => `"héllo€".${pick(['charAt', 'charCodeAt', 'codePointAt'])}(${index(0)})`,
      () => `${pick(['String', 'Number', 'Boolean'])}(${random(2) ? number(depth - 1) : part()})`,
      () => `${pick([...ARRAYS, ...VIEWS, '"abcdé"'])}[${index(depth - 1)}]`,
      () => `cut(${object(depth)}.sum?.(${part()}))`,
      () => `(${part()} ${pick(['&&', '||', '??'])} ${part()})`,
      () => `(${test(depth - 1)} ? ${part()} : ${part()})`,
      () => (callable ? `f${random(callable)}${pick(['(', '.call(o, '])}${several(3, part)})` : part()),
      () => `((q) => ${pick(['q', 'u = q', 'n += 1', '[q, v]', 'q === v'])})(${part()})`,
      () => `map.get(${index(0)})`,
      () => `${pick([...ARRAYS, '[a, n, m]'])}.${pick(METHODS)}((item, at, all) => ${pick(CALLBACKS)})`,
      () => `"héllo€ab".${pick(['slice', 'substring'])}(${number(0)}${pick(['', ', m'])})`,
      () => `cut(bound(${part()}))`,
      () => (kind === 'function*' ? `(yield ${part()})` : kind === 'async function' ? `(await ${part()})` : part()),
      variable,
    ])();
  }

  const block = (depth, inLoop) => `{ ${[statement(depth - 1, inLoop), ...several(2, () => statement(depth - 1, inLoop))].join('\n')} }`;

  function compound(depth, inLoop) {
    const name = `k${names++}`;
    return pick([
      () => `if (${test(1)}) ${block(depth, inLoop)} else ${block(depth, inLoop)}`,
      () => `if (${test(1)}) ${block(depth, inLoop)}`,
      () => `for (let i = 0; i < ${2 + random(4)}; i++) ${block(depth, true)}`,
      () => `{ let ${name} = 0; while (${name}++ < 3) ${block(depth, true)} }`,
      () => `for (const ${name} of ${pick(['[a, b]', '[n, m, 1]', 'ints.slice(0, 3)', '"ab"', 'new Set([1, a])', 'f64', `${pick(VIEWS)}.subarray(${index(0)}, 3)`])}) { u = ${name}; ${block(depth, true)} }`,
      () => `for (const ${name} in ${pick(['point', '{ x: 1, y: 2 }', 'derived'])}) { v = ${name}; ${block(depth, true)} }`,
      () => `try ${block(depth, inLoop)} catch (error) { u = error instanceof Error ? error.name : error; ${statement(0, inLoop)} }`,
      () => `try ${block(depth, inLoop)} finally ${block(depth, false)}`,
      () => `switch (${pick([index(1), variable()])}) { case 0: ${statement(0)} case 1: ${statement(0)} break; case 2: case 3: case 4: ${statement(0)} case 5: case 6: break; default: ${statement(0)} }`,
    ])();
  }

  function statement(depth, inLoop) {
    if (depth > 0 && budget-- > 0 && random(5) < 2) return compound(depth, inLoop);
    return pick([
      () => `${pick(['n', 'm'])} = ${number(2)};`,
      () => `${pick(['n', 'm'])} ${pick(['+=', '-=', '*=', '^='])} ${number(1)};`,
      () => `${variable()} = ${value(2)};`,
      () => `${pick(['o', 'p'])} = ${object(2)};`,
      () => `${pick(['o', 'p', 'point', 'derived'])}.${pick(['x', 'y', 'z', 'w'])} = ${value(1)};`,
      () => `${pick(['p', 'point', 'derived'])}[${pick(['"x"', '"xyzw"[n & 3]'])}] = ${value(1)};`,
      () => `${pick([...ARRAYS, 'o'])}[${index(1)}] = ${random(3) ? number(1) : value(1)};`,
      () => `${pick(VIEWS.filter((view) => view[0] !== 'f'))}[${index(1)}] = ${random(5) ? number(1) : value(1)};`,
      () => `${pick(['f32', 'f64'])}[${index(0)}] = ${number(1)} || 0;`,
      () => { const array = pick(ARRAYS); return `if (${array}.length < 9) ${array}.push(${random(2) ? number(1) : value(1)}); else v = ${array}.pop();`; },
      () => `${pick(['shared', 'counter'])} = ${number(1)};`,
      () => `[u, v = ${number(0)}] = [${several(2, () => value(1))}];`,
      () => `({ x: u, y: v } = ${object(1)});`,
      () => `each(${pick([...ARRAYS, '[a, b]'])}, (item, at) => { ${pick(['m += at', 'u = item', 'note(item)'])}; });`,
      () => `bytes.set${pick(['Uint8', 'Int16', 'Uint32'])}(${index(0)}, ${number(1)}${pick(['', ', true'])});`,
      () => `map.set(${index(0)}, ${value(1)});`,
      () => `note(${value(2)});`,
      () => `if (${test(1)}) ${pick([`return ${value(1)}`, `throw ${number(0)}`, ...(inLoop ? ['break', 'continue'] : [])])};`,
      () => `if (round === ${10 + random(50)}) ${pick(CHANGES)};`,
    ])();
  }

  const body = Array.from({ length: 2 + random(5) }, () => statement(3, false)).join('\n');
  const start = `let i = 1, n = round, m = 2, u = 1, v = 2, o = ${pick(['new Point(a, 1)', '{ x: b, y: 1 }', '[1, 2]'])}, p = o;`;
  return `(a, b, c) { ${pick(['', '"use strict";'])} ${start}\n${body}\nreturn ${pick(['n', 'u', '[n, m, u, v]', '[o, p, o === p]'])}; }`;
}

function programSource() {
  const plain = 1 + random(3);
  const functions = Array.from({ length: plain }, (_, at) => `function f${at}${functionSource(at, 'function')}`);
  const extra = pick(['', '', 'function*', 'async function']);
  if (extra) functions.push(`${extra} extra${functionSource(plain, extra)}`);
  const phases = [['round', '1', '2', '-3'], [...INTEGERS, ...DOUBLES], [...ODDITIES, 'point', 'derived', 'ints', 'sneaky', '1.5', '4']];
  const inputs = phases.map((phase) => `[${Array.from({ length: 5 }, () => pick(phase))}]`);
  const driveExtra = {
    '': '',
    'function*': `const steps = extra(...inputs); for (let step = 0; step < 6; step++) note(steps[round % 7 === 6 && step === 2 ? pick : 'next'](step));`,
    'async function': 'note(await extra(...inputs));',
  }[extra];
  return `${PRELUDE} let round = 0;\n${functions.join('\n')}
    return (async () => {
      for (; round < 64; round++) {
        const pool = round < 24 ? ${inputs[0]} : round < 44 ? ${inputs[1]} : ${inputs[2]};
        const inputs = [pool[round % 5], pool[round % 3], pool[round % 4]], pick = round & 1 ? 'throw' : 'return';
        ${Array.from({ length: plain }, (_, at) => `try { note(f${at}(inputs[0], inputs[1], inputs[2])); } catch (error) { note(error); }`).join('\n')}
        try { ${driveExtra} } catch (error) { note(error); }
      }
      [shared, counter, point, derived, ints, doubles, things, holey, i32, u8, clamped, i16].forEach((value) => note(value));
      return digest;
    })();`;
}

(async () => {
  const [first, count] = SEEDS;
  for (let seed = first; seed < first + count; seed++) {
    state = Math.imul(seed, 0x9e3779b1);
    const source = programSource();
    if (globalThis.SHOW) print(source);
    print(`${seed}: ${await Function(source)()}`);
  }
})().catch((error) => print(`the generator failed: ${error.stack}`));

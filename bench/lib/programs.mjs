// The programs that engines are timed on. Each becomes one classic script that needs nothing of
// its host but `console.log`, does a fixed amount of work, and prints a result to compare.

import fs from 'node:fs';
import path from 'node:path';

import { ROOT } from './bench.mjs';

/**
 * @typedef {import('./bench.mjs').Bench} Bench
 *
 * @typedef {object} Program
 * @property {string} name such as `octane/richards`
 * @property {string} suite
 * @property {[number, number]} work what takes an interpreter about a second, and Node half of one
 * @property {(bench: Bench, work: number) => string} source
 */

/** The part of Octane's own iteration counts to run, then the files if they are not the name. */
const OCTANE = {
  richards: [0.015, 0.3],
  deltablue: [0.015, 0.5],
  crypto: [0.005, 0.2],
  raytrace: [0.015, 0.35],
  'earley-boyer': [0.008, 0.08],
  regexp: [0.03, 0.25],
  splay: [0.05, 0.15],
  'navier-stokes': [0.03, 0.4],
  pdfjs: [0.04, 0.15],
  gbemu: [0.05, 0.2, 'gbemu-part1', 'gbemu-part2'],
  'code-load': [0.15, 0.2],
  box2d: [0.04, 0.3],
  zlib: [0.1, 0.2, 'zlib', 'zlib-data'],
  typescript: [0.2, 0.2, 'typescript', 'typescript-input', 'typescript-compiler'],
};

/** Iterations, then the size of one. Several check their result only at certain sizes. */
const AWFY = {
  bounce: [6, 150, 100],
  cd: [1, 10, 100],
  deltablue: [6, 100, 2000],
  havlak: [1, 1, 15],
  json: [5, 60, 10],
  list: [10, 150, 100],
  mandelbrot: [1, 6, 500],
  nbody: [1, 12, 250000],
  permute: [4, 100, 100],
  queens: [7, 100, 100],
  richards: [2, 30, 10],
  sieve: [10, 150, 100],
  storage: [4, 60, 50],
  towers: [3, 60, 100],
};

/** Rounds, then the package's file and the data that `programs/packages/NAME.js` is given. */
const PACKAGES = {
  tsc: [1, 1, 'typescript/lib/typescript.js', 'typescript/lib/lib.es5.d.ts', 'acorn/dist/acorn.js'],
  acorn: [1, 8, 'acorn/dist/acorn.js', 'lodash/lodash.js'],
  marked: [2, 20, 'marked/lib/marked.umd.js'],
  lodash: [4, 15, 'lodash/lodash.js'],
};

/** Rounds of `programs/kernels/NAME.js`. */
const KERNELS = {
  matrix: [2, 60],
  fft: [8, 300],
  hash: [10, 500],
  orbits: [10, 600],
  sort: [2, 30],
  diffusion: [20, 900],
};

/** @param {string} file */
const read = (file) => fs.readFileSync(file, 'utf8');

/** @param {string} name */
export const readProgram = (name) => read(path.join(ROOT, 'bench/programs', `${name}.js`));

/** @type {Program[]} */
export const PROGRAMS = [
  ...suite('octane', OCTANE, octane),
  ...suite('awfy', AWFY, awfy),
  ...suite('packages', PACKAGES, realPackage),
  ...suite('kernels', KERNELS, (_, name, work) => `${readProgram(`kernels/${name}`)}\nconsole.log(main(${work}));`),
];

/**
 * One iteration of zlib takes an interpreter half a minute, so it runs only when asked for.
 * @param {Bench} bench
 * @returns {Program[]} those that an interpreter gets through quickly
 */
export function shortPrograms(bench) {
  if (bench.isChosen('octane/zlib')) return PROGRAMS;
  if (bench.wants('octane/zlib')) console.log('octane/zlib is left out; --only zlib runs it');
  return PROGRAMS.filter(({ name }) => name !== 'octane/zlib');
}

/**
 * @param {string} name
 * @param {Record<string, any[]>} table
 * @param {(bench: Bench, name: string, work: number, ...rest: any[]) => string} source
 * @returns {Program[]}
 */
function suite(name, table, source) {
  return Object.entries(table).map(([program, [small, large, ...rest]]) => ({
    name: `${name}/${program}`,
    suite: name,
    work: [small, large],
    source: (bench, work) => source(bench, program, work, ...rest),
  }));
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {number} part
 * @param {string[]} files
 */
function octane(bench, name, part, ...files) {
  const sources = ['base', ...(files.length > 0 ? files : [name])];
  return `var print = console.log, read = function () {};
${sources.map((file) => read(bench.suite('octane', `${file}.js`))).join('\n')}
BenchmarkSuite.ResetRNG();
BenchmarkSuite.suites[0].benchmarks.forEach(function (benchmark) {
  benchmark.Setup();
  for (var i = 0; i < benchmark.deterministicIterations * ${part}; i++) benchmark.run();
  benchmark.TearDown();
  console.log(benchmark.name);
});`;
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {number} iterations
 * @param {number} size
 */
function awfy(bench, name, iterations, size) {
  const modules = ['benchmark', 'som', name].map((module) =>
    commonJs(`./${module}`, read(bench.suite('awfy', 'benchmarks/JavaScript', `${module}.js`))),
  );
  return `const modules = {};
${modules.join('\n')}
const benchmark = modules['./${name}'].newInstance();
for (let i = 0; i < ${iterations}; i++) {
  if (!benchmark.innerBenchmarkLoop(${size})) throw new Error('wrong result');
}
console.log('${name}');`;
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {number} rounds
 * @param {string[]} files
 */
function realPackage(bench, name, rounds, ...files) {
  const [library, ...data] = files.map((file) => read(bench.suite('npm', 'node_modules', file)));
  return `const modules = {};
${commonJs('library', library)}
${readProgram(`packages/${name}`)}
console.log(main(${rounds}, modules.library, ...${JSON.stringify(data)}));`;
}

/**
 * @param {string} id
 * @param {string} source
 * @returns {string} a statement that runs a module, and leaves its exports in `modules[id]`
 */
function commonJs(id, source) {
  // Without `process`, a package takes the same paths on every engine.
  return `{
const module = { exports: {} };
(function (module, exports, require, process) {${source}
}).call(module.exports, module, module.exports, (id) => modules[id]);
modules['${id}'] = module.exports;
}`;
}

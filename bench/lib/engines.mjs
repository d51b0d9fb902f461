// Runs one classic script on several engines.

import { geometricMean } from './bench.mjs';

/**
 * @typedef {import('./bench.mjs').Bench} Bench
 * @typedef {import('./programs.mjs').Program} Program
 *
 * @typedef {object} Engine
 * @property {string} name
 * @property {(script: string) => string[]} command
 * @property {number} [start] what an empty script takes, once that has been measured
 */

const NODE_LOADER = `const file = process.argv[2];
require('vm').runInThisContext(require('fs').readFileSync(file, 'utf8'), file);`;

/**
 * @param {Bench} bench
 * @param {string[]} flags
 * @returns {Engine}
 */
export function builtIn(bench, ...flags) {
  return {
    name: ['tickscope', ...flags].join(' '),
    command: (script) => [bench.tickscope, ...flags, '--input-type', 'script', script],
  };
}

/**
 * @param {Bench} bench
 * @param {{ path: string, name: string }} version
 * @param {string[]} flags
 * @returns {Engine}
 */
export function node(bench, version, ...flags) {
  const loader = bench.file('node-loader.cjs', NODE_LOADER);
  return {
    name: [version.name, ...flags].join(' '),
    command: (script) => [version.path, ...flags, loader, script],
  };
}

/**
 * @param {Bench} bench
 * @returns {Engine}
 */
export function quickJs(bench) {
  return { name: 'quickjs', command: (script) => [bench.qjs, '--script', '--stack-size', '4M', script] };
}

/**
 * @param {Bench} bench
 * @param {Program} program
 * @param {'small' | 'large'} size
 * @returns {string} the script's path
 */
export function writeProgram(bench, program, size) {
  const work = program.work[size === 'small' ? 0 : 1];
  return bench.file(`${program.name}.${size}.js`, program.source(bench, work));
}

/**
 * Times a script on engines that must all print the same.
 * @param {Bench} bench
 * @param {Engine[]} engines
 * @param {string} script
 * @param {import('./bench.mjs').RunOptions} [options]
 * @returns {number[]} milliseconds, without the engine's own start
 */
export function compare(bench, engines, script, options = { runs: 3 }) {
  const results = bench.race(engines.map((engine) => engine.command(script)), options);
  return engines.map((engine, index) => {
    const [{ time, stdout }, expected] = [results[index], results[0].stdout];
    if (stdout !== expected) {
      throw new Error(`${engines[0].name} printed ${expected.trim()}, but ${engine.name} ${stdout.trim()}`);
    }
    engine.start ??= bench.race([engine.command(bench.file('empty.js', ''))], { runs: 3 })[0].time;
    return Math.max(time - engine.start, 1);
  });
}

/**
 * Prints the geometric mean of each suite.
 * @param {Bench} bench
 * @param {{ suite: string, ours: number, peer: number }[]} results
 * @param {string} peerName
 * @param {(suite: string) => number | undefined} goal
 */
export function printMeans(bench, results, peerName, goal) {
  for (const suite of new Set(results.map((result) => result.suite))) {
    const own = results.filter((result) => result.suite === suite);
    bench.row(`${suite}, geometric mean of ${own.length}`, {
      ours: geometricMean(own.map((result) => result.ours)),
      peer: geometricMean(own.map((result) => result.peer)),
      peerName,
      unit: 'ms',
      atMost: goal(suite),
    });
  }
}

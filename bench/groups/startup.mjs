import { tscScript } from '../lib/tsc.mjs';

export const about = 'starting the built-in engine: snapshots, the code cache, and the size of bytecode';

/** @typedef {import('../lib/bench.mjs').Bench} Bench */

const TRANSPILE = `console.log(ts.transpileModule('const area = (r: number): number => 3 * r ** 2;', {}).outputText);`;

/** @param {Bench} bench */
export function run(bench) {
  const { tickscope } = bench;
  bench.attempt('empty script', () => {
    const empty = bench.file('empty.js', '');
    const [ours, qjs, booted] = fastest(bench, 500, [
      [tickscope, empty],
      [bench.qjs, empty],
      [tickscope, '--no-snapshot', empty],
    ]);
    bench.row('empty script', { ours, peer: qjs, peerName: 'quickjs', unit: 'ms', atMost: 1.5 });
    bench.row('empty script', { ours, peer: booted, peerName: '--no-snapshot', unit: 'ms', atMost: 1 / 1.7 });
  });
  bench.attempt('tsc --version', () => {
    const version = [tscScript(bench), '--version'];
    const [node] = bench.nodes;
    const [ours, uncached, peer] = fastest(bench, 5, [
      [tickscope, ...version],
      [tickscope, '--no-code-cache', ...version],
      [node.path, ...version],
    ]);
    bench.row('tsc --version', { ours, peer: uncached, peerName: '--no-code-cache', unit: 'ms', atMost: 1 / 3 });
    bench.row('tsc --version', { ours, peer, peerName: node.name, unit: 'ms', atMost: 0.5 });
  });
  bench.attempt('transpile from a snapshot', () => {
    const load = `globalThis.ts = require(${JSON.stringify(bench.suite('npm', 'node_modules/typescript'))});`;
    const blob = ['--snapshot-blob', bench.file('typescript.blob')];
    bench.run([tickscope, '--build-snapshot', ...blob, bench.file('setup.js', load)]);
    const [ours, peer] = fastest(bench, 5, [
      [tickscope, ...blob, bench.file('resume.js', TRANSPILE)],
      [tickscope, bench.file('load.js', `${load}\n${TRANSPILE}`)],
    ]);
    bench.row('transpile from a snapshot', { ours, peer, peerName: 'the code cache', unit: 'ms', atMost: 1 });
  });
  for (const file of ['lodash/lodash.min.js', 'marked/lib/marked.umd.js']) {
    bench.attempt(`bytecode of ${file}`, () => bytecodeSize(bench, file));
  }
}

/**
 * Node takes longer to start a process than some of these take to run, so a shell repeats them.
 * @param {Bench} bench
 * @param {number} repeats
 * @param {string[][]} commands
 * @returns {number[]} the wall time of each whole process, with a warm code cache
 */
function fastest(bench, repeats, commands) {
  const loop = ['sh', '-ec', `for i in $(seq ${repeats}); do "$@"; done`, 'sh'];
  const runs = bench.race(commands.map((command) => [...loop, ...command]), { runs: 5, warmCache: true });
  return runs.map((run) => run.wall / repeats);
}

/**
 * @param {Bench} bench
 * @param {string} file minified
 */
function bytecodeSize(bench, file) {
  const [script, recording] = [bench.suite('npm', 'node_modules', file), bench.file('bytecode.ticks')];
  const main = bench.file('require.js', `require(${JSON.stringify(script)});`);
  bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, '--no-lazy', '--no-code-cache', main]);
  const module = bench.report(recording).startup?.find((module) => module.file.endsWith(file));
  if (!module?.bytecode_bytes) throw new Error('the recording does not give the size of its bytecode');
  const [ours, peer] = [module.bytecode_bytes / 1e3, module.source_bytes / 1e3];
  bench.row(`bytecode of ${file}`, { ours, peer, peerName: 'its source', unit: 'kB', atMost: 1.6 });
}

import { readProgram } from '../lib/programs.mjs';
import { tscCheck } from '../lib/tsc.mjs';

export const about = 'peak memory on tsc, and the longest pause of the collector with 500 MB live';

const LIVE_BYTES = 500e6;
const TRIAL_UNITS = 50;

/** @typedef {import('../lib/bench.mjs').Bench} Bench */

/** @param {Bench} bench */
export function run(bench) {
  bench.attempt('tsc', () => {
    const engines = [bench.tickscope, ...bench.nodes.map((node) => node.path)];
    const [ours, ...peers] = bench.race(engines.map((engine) => [engine, ...tscCheck(bench)])).map((run) => run.memory);
    const peer = Math.min(...peers);
    const peerName = bench.nodes[peers.indexOf(peer)].name;
    bench.row('tsc: peak memory', { ours, peer, peerName, unit: 'MB', atMost: 1 });
  });
  for (const heap of ['trees', 'array', 'weak-maps']) {
    bench.attempt(`pause/${heap}`, () => longestPause(bench, heap));
  }
}

/**
 * @param {Bench} bench
 * @param {string} heap
 */
function longestPause(bench, heap) {
  const source = readProgram(`gc/${heap}`);
  // Object sizes are the engine's own, so a trial finds how many units make the wanted heap.
  const trial = `${source}\nglobalThis.kept = build(${TRIAL_UNITS}); gc(); console.log(process.memoryUsage().heapUsed);`;
  const trialBytes = Number(bench.run([bench.tickscope, '--expose-gc', bench.file('trial.js', trial)]).stdout);
  const units = Math.round((TRIAL_UNITS * LIVE_BYTES) / trialBytes);
  // Replacing the heap twice over makes the collector go through all of it.
  const work = `const kept = build(${units});\nfor (let i = 0; i < ${2 * units}; i++) renew(kept, i % ${units});`;
  const script = bench.file(`gc/${heap}.js`, `${source}\n${work}`);
  const node = bench.nodes.at(-1);
  const [ours, peer] = [['--max-heap-size', '4000'], [node.path, '--max-old-space-size=4000']].map((engine) => {
    const recording = bench.file('pauses.ticks');
    bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, ...engine, script]);
    return bench.report(recording).gc;
  });
  const note = `${ours.major} major collections; ${node.name} pauses for ${peer.max_pause_ms.toFixed(0)} ms`;
  bench.row(`pause/${heap}`, { ours: ours.max_pause_ms, unit: 'ms', atMost: 50, note });
}

import { builtIn, compare, node, printMeans, writeProgram } from '../lib/engines.mjs';
import { PROGRAMS } from '../lib/programs.mjs';

export const about = 'the built-in engine beside the fastest Node';

/** @param {import('../lib/bench.mjs').Bench} bench */
export function run(bench) {
  const engines = [builtIn(bench), ...bench.nodes.map((version) => node(bench, version))];
  const results = [];
  for (const program of PROGRAMS) {
    bench.attempt(program.name, () => {
      const [ours, ...peers] = compare(bench, engines, writeProgram(bench, program, 'large'));
      const peer = Math.min(...peers);
      bench.row(program.name, { ours, peer, peerName: engines[peers.indexOf(peer) + 1].name, unit: 'ms' });
      results.push({ suite: program.suite, ours, peer });
    });
  }
  printMeans(bench, results, 'the fastest node', (suite) => (suite === 'kernels' ? 1.5 : 3));
}

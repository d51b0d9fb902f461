import { builtIn, compare, writeProgram } from '../lib/engines.mjs';
import { shortPrograms } from '../lib/programs.mjs';

export const about = 'short runs with the JIT, beside --jitless';

/** @param {import('../lib/bench.mjs').Bench} bench */
export function run(bench) {
  const engines = [builtIn(bench), builtIn(bench, '--jitless')];
  for (const program of shortPrograms(bench)) {
    bench.attempt(program.name, () => {
      const [ours, peer] = compare(bench, engines, writeProgram(bench, program, 'small'));
      bench.row(program.name, { ours, peer, peerName: '--jitless', unit: 'ms', atMost: 1.1 });
    });
  }
}

import { geometricMean } from '../lib/bench.mjs';
import { builtIn, compare, writeProgram } from '../lib/engines.mjs';
import { PROGRAMS } from '../lib/programs.mjs';
import { compareShares } from '../lib/shares.mjs';

export const about = 'what --prof costs on the built-in engine, and how true its shares are';

const TIMED = ['octane/richards', 'octane/raytrace', 'awfy/json', 'packages/acorn', 'kernels/fft'];

/** The difference is a few percent, which fewer runs cannot tell from noise. */
const ROUNDS = { runs: 15, paired: true };

/** @param {import('../lib/bench.mjs').Bench} bench */
export function run(bench) {
  for (const [mode, size, ...flags] of [['jitless', 'small', '--jitless'], ['jit', 'large']]) {
    const profiled = builtIn(bench, '--prof', '--no-ui', '-o', bench.file('overhead.ticks'), ...flags);
    const plain = builtIn(bench, ...flags);
    const ratios = [];
    for (const program of PROGRAMS.filter(({ name }) => TIMED.includes(name))) {
      const name = `${mode} ${program.name}`;
      bench.attempt(name, () => {
        const [ours, peer] = compare(bench, [profiled, plain], writeProgram(bench, program, size), ROUNDS);
        bench.row(name, { ours, peer, peerName: 'without --prof', unit: 'ms' });
        ratios.push(ours / peer);
      });
    }
    if (ratios.length > 0) {
      bench.row(`${mode}: geometric mean`, { ours: geometricMean(ratios), unit: 'x', atMost: 1.05 });
    }
    bench.attempt(`${mode} shares`, () => compareShares(bench, mode, flags, { points: 3, unresolved: 0 }));
  }
}

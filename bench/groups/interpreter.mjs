import { builtIn, compare, node, printMeans, quickJs, writeProgram } from '../lib/engines.mjs';
import { shortPrograms } from '../lib/programs.mjs';

export const about = 'the built-in engine with --jitless, beside QuickJS and node --jitless';

/** @param {import('../lib/bench.mjs').Bench} bench */
export function run(bench) {
  const engines = [builtIn(bench, '--jitless'), quickJs(bench), node(bench, bench.nodes.at(-1), '--jitless')];
  const [besideQuickJs, besideNode] = [[], []];
  for (const program of shortPrograms(bench).filter(({ suite }) => suite !== 'kernels')) {
    bench.attempt(program.name, () => {
      const [ours, peer, v8] = compare(bench, engines, writeProgram(bench, program, 'small'));
      const note = `${(ours / v8).toFixed(2)} x ${engines[2].name}`;
      bench.row(program.name, { ours, peer, peerName: 'quickjs', unit: 'ms', note });
      besideQuickJs.push({ suite: program.suite, ours, peer });
      besideNode.push({ suite: program.suite, ours, peer: v8 });
    });
  }
  printMeans(bench, besideQuickJs, 'quickjs', () => 0.75);
  printMeans(bench, besideNode, engines[2].name, () => undefined);
}

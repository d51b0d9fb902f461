import path from 'node:path';

import { ROOT } from '../lib/bench.mjs';
import { tscCheck } from '../lib/tsc.mjs';

export const about = 'what recording Node costs: plain, with --native and with --heap';

/** @param {import('../lib/bench.mjs').Bench} bench */
export function run(bench) {
  const programs = {
    tsc: () => tscCheck(bench),
    events: () => [path.join(ROOT, 'fixtures/cases/events.js')],
    particles: () => [path.join(ROOT, 'fixtures/cases/particles.js')],
  };
  for (const node of bench.nodes) {
    for (const [program, script] of Object.entries(programs)) {
      const name = `${node.name} ${program}`;
      bench.attempt(name, () => measure(bench, name, node.path, script()));
    }
  }
}

/**
 * Times whole commands, up to the end of tickscope's summary.
 * @param {import('../lib/bench.mjs').Bench} bench
 * @param {string} name
 * @param {string} node
 * @param {string[]} script
 */
function measure(bench, name, node, script) {
  /** @param {string} mode @param {string[]} options */
  const recorded = (mode, ...options) => {
    return [bench.tickscope, '--prof', '-o', bench.file(`${mode}.ticks`), ...options, node, ...script];
  };
  const alone = [node, '--prof', '--no-logfile-per-isolate', `--logfile=${bench.file('v8.log')}`, ...script];
  const commands = [recorded('plain'), alone, recorded('native', '--native'), recorded('heap', '--heap')];
  const [plain, peer, native, heap] = bench.race(commands, { runs: 9, paired: true }).map((run) => run.time);
  bench.row(name, { ours: plain, peer, peerName: 'node --prof', unit: 'ms', atMost: 1.2 });
  const againstPlain = { peer: plain, peerName: 'tickscope --prof', unit: 'ms' };
  bench.row(`${name} --native`, { ours: native, ...againstPlain, atMost: 1.05 });
  const { lost } = bench.report(bench.file('native.ticks'));
  bench.row(`${name} --native, samples lost`, { ours: lost, unit: '', atMost: 0 });
  bench.row(`${name} --heap`, { ours: heap, ...againstPlain, atMost: 1.3 });
}

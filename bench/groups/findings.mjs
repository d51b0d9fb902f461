import fs from 'node:fs';
import path from 'node:path';

import { ROOT } from '../lib/bench.mjs';
import { tscCheck } from '../lib/tsc.mjs';

export const about = 'what each fault in fixtures/cases costs, whether it is found, and what finding it costs';

/**
 * @typedef {import('../lib/bench.mjs').Bench} Bench
 * @typedef {{ name: string, kind: string, function?: string, heap?: boolean }} Case
 */

const CASES = path.join(ROOT, 'fixtures/cases');

/** @param {Bench} bench */
export function run(bench) {
  /** @type {Case[]} */
  const cases = JSON.parse(fs.readFileSync(path.join(CASES, 'cases.json'), 'utf8'));
  for (const node of bench.nodes) {
    for (const fault of cases) {
      const name = `${node.name} ${fault.name}`;
      bench.attempt(name, () => measureCase(bench, name, node.path, fault));
    }
  }
  bench.attempt('report on tsc', () => {
    const recording = bench.file('tsc.ticks');
    bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, bench.nodes.at(-1).path, ...tscCheck(bench)]);
    const report = [bench.tickscope, 'report', recording];
    const [ours, peer] = bench.race([report, [...report, '--no-findings']], { runs: 10 }).map((run) => run.wall);
    bench.row('report on tsc', { ours, peer, peerName: '--no-findings', unit: 'ms', atMost: 1.2 });
  });
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {string} node
 * @param {Case} fault
 */
function measureCase(bench, name, node, fault) {
  const commands = ['js', 'fixed.js'].map((ending) => [node, path.join(CASES, `${fault.name}.${ending}`)]);
  const [[first], stillFound] = commands.map((command) => {
    const recording = bench.file('case.ticks');
    bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, ...(fault.heap ? ['--heap'] : []), ...command]);
    return bench.report(recording).findings;
  });
  if (first?.kind !== fault.kind || first.function !== (fault.function ?? first.function)) {
    throw new Error(`the first finding is: ${first?.message ?? 'none'}`);
  }
  if (stillFound.length > 0) throw new Error(`the fixed program has a finding: ${stillFound[0].message}`);
  const [slow, fixed] = bench.race(commands);
  const [unit, ours, peer] = fault.heap ? ['MB', slow.memory, fixed.memory] : ['ms', slow.time, fixed.time];
  bench.row(name, { ours, peer, peerName: 'fixed', unit, note: `found: ${first.kind}` });
}

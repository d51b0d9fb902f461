import fs from 'node:fs';
import path from 'node:path';

import { compareShares } from '../lib/shares.mjs';
import { tscCheck } from '../lib/tsc.mjs';

export const about = 'profiling Node: accuracy, and reading logs beside node --prof-process';

/** @typedef {import('../lib/bench.mjs').Bench} Bench */

const GIGABYTE = 1e9;

/** @param {Bench} bench */
export function run(bench) {
  for (const node of bench.nodes) {
    bench.attempt(`${node.name} tsc`, () => profileTsc(bench, node));
    bench.attempt(`${node.name} shares`, () => compareShares(bench, node.name, [node.path], { points: 4, unresolved: 1 }));
  }
  bench.attempt('1 GB log', () => readLargeLog(bench));
}

/**
 * @param {Bench} bench
 * @param {string} node
 * @param {string} log
 * @param {string[]} flags
 * @returns {string[]} the command that has Node profile `tsc` by itself
 */
function nodeProf(bench, node, log, ...flags) {
  return [node, '--prof', '--no-logfile-per-isolate', `--logfile=${log}`, ...flags, ...tscCheck(bench)];
}

/**
 * @param {Bench} bench
 * @param {{ path: string, name: string }} node
 */
function profileTsc(bench, node) {
  const [log, recording] = [bench.file('tsc.log'), bench.file('tsc.ticks')];
  bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, node.path, ...tscCheck(bench)]);
  bench.run(nodeProf(bench, node.path, log));
  for (const profile of [recording, log]) {
    const { unresolved, samples } = bench.report(profile);
    const name = `${node.name} tsc: unresolved in ${path.extname(profile)}`;
    bench.row(name, { ours: (100 * unresolved) / samples, unit: '%', atMost: 2 });
  }
  const [report] = bench.race([[bench.tickscope, 'report', log]], { runs: 3 });
  const processed = bench.run([node.path, '--prof-process', log]);
  bench.row(`${node.name} tsc: report`, {
    ours: report.time,
    peer: processed.time,
    peerName: '--prof-process',
    unit: 'ms',
    atMost: 1 / 30,
    note: `${(processed.time / report.time).toFixed(0)} times faster`,
  });
}

/** @param {Bench} bench */
function readLargeLog(bench) {
  const seed = bench.file('seed.log');
  const traces = ['--redirect-code-traces', `--redirect-code-traces-to=${bench.file('traces.txt')}`];
  bench.run(nodeProf(bench, bench.nodes.at(-1).path, seed, '--log-ic', '--log-deopt', ...traces));
  const [small, large] = [GIGABYTE / 10, GIGABYTE].map((size) => {
    const log = lengthen(seed, bench.file('long.log'), size);
    const run = bench.run([bench.tickscope, 'report', log]);
    fs.rmSync(log);
    return run;
  });
  bench.row('1 GB log: peak memory', { ours: large.memory, unit: 'MB', atMost: 1000 });
  bench.row('1 GB log: time', { ours: large.time, peer: small.time, peerName: 'a tenth of it', unit: 'ms', atMost: 12 });
}

/**
 * Writes the log of a program that does the same work again and again: code is created, runs and
 * misses its caches as before, but its source is logged once.
 * @param {string} seed
 * @param {string} log
 * @param {number} size
 */
function lengthen(seed, log, size) {
  const text = fs.readFileSync(seed, 'latin1');
  const repeats = /^(tick,|code-(creation,JS|source-info|move|deopt)|sfi-move,|\w+IC,)/;
  const again = Buffer.from(`${text.split('\n').filter((line) => repeats.test(line)).join('\n')}\n`, 'latin1');
  fs.writeFileSync(log, text, 'latin1');
  for (let written = text.length; written < size; written += again.length) fs.appendFileSync(log, again);
  return log;
}

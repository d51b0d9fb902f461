// How far a profile is from a program's own clock.

import path from 'node:path';

import { ROOT } from './bench.mjs';

const PROGRAM = path.join(ROOT, 'bench/programs/self-timed.js');

/**
 * Profiles a program that times its own functions, and prints how well the profile agrees.
 * @param {import('./bench.mjs').Bench} bench
 * @param {string} name
 * @param {string[]} engine the words between the profiling options and the script
 * @param {{ points: number, unresolved: number }} goal both in percent
 */
export function compareShares(bench, name, engine, goal) {
  const recording = bench.file('shares.ticks');
  const run = bench.run([bench.tickscope, '--prof', '--no-ui', '-o', recording, ...engine, PROGRAM]);
  /** @type {[string, number][]} */
  const clock = Object.entries(JSON.parse(run.stdout));
  const report = bench.report(recording);
  const sampled = clock.map(([name]) => report.functions.find((row) => row.name === name)?.total ?? 0);
  const sum = (/** @type {number[]} */ parts) => parts.reduce((a, b) => a + b);
  const [timed, ticks] = [sum(clock.map((entry) => entry[1])), sum(sampled)];
  const errors = clock.map(([, time], index) => 100 * Math.abs(time / timed - sampled[index] / ticks));
  bench.row(`${name}: worst share`, { ours: Math.max(...errors), unit: 'points off', atMost: goal.points });
  const unresolved = (100 * (report.unresolved + report.lost)) / report.samples;
  bench.row(`${name}: unresolved or lost`, { ours: unresolved, unit: '%', atMost: goal.unresolved });
}

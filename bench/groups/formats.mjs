import fs from 'node:fs';

import { writeCpuProfile, writeFolded, writeRecursion } from '../lib/profiles.mjs';

export const about = "opening other tools' large profiles, beside Node's JSON.parse";

/**
 * @typedef {import('../lib/bench.mjs').Bench} Bench
 * @typedef {import('../lib/profiles.mjs').Shape} Shape
 */

/** A file of 100 MB is either mostly nodes, from a big program, or mostly samples, from a long run. */
const HUNDRED_MEGABYTES = {
  'many stacks': { nodes: 400_000, samples: 1_000_000 },
  'many samples': { nodes: 20_000, samples: 9_200_000 },
};

const DEPTH = 100_000;

const PARSE = `JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))`;

/** @param {Bench} bench */
export function run(bench) {
  for (const [name, shape] of Object.entries(HUNDRED_MEGABYTES)) {
    bench.attempt(`cpuprofile, ${name}`, () => besideParse(bench, `cpuprofile, ${name}`, shape));
  }
  bench.attempt('ten million samples', () => {
    const file = bench.file('large.cpuprofile');
    writeCpuProfile(file, { nodes: 400_000, samples: 10_000_000 });
    const run = bench.run([bench.tickscope, 'report', file]);
    expectSamples(run.stdout, 10_000_000);
    bench.row('ten million samples', { ours: run.memory, unit: 'MB', atMost: 1000 });
  });
  bench.attempt('cpuprofile, ten times', () => growth(bench, 'cpuprofile', writeCpuProfile, 40_000, 100_000));
  bench.attempt('folded, ten times', () => growth(bench, 'folded', writeFolded, 4_000, 20_000));
  bench.attempt('deep stack', () => deepStack(bench));
}

/**
 * @param {string} report
 * @param {number} count
 */
function expectSamples(report, count) {
  if (!new RegExp(`^${count} samples`, 'm').test(report)) throw new Error(`it did not find ${count} samples`);
}

/**
 * @param {Bench} bench
 * @param {string} name
 * @param {Shape} shape
 */
function besideParse(bench, name, shape) {
  const file = bench.file('large.cpuprofile');
  writeCpuProfile(file, shape);
  const commands = [[bench.tickscope, 'report', file], ...bench.nodes.map((node) => [node.path, '-e', PARSE, file])];
  const [ours, ...peers] = bench.race(commands, { runs: 7, paired: true });
  expectSamples(ours.stdout, shape.samples);
  const note = `${(fs.statSync(file).size / 1e6).toFixed(0)} MB`;
  for (const [measure, unit] of [['time', 'ms'], ['memory', 'MB']]) {
    const figures = peers.map((run) => run[measure]);
    const peer = Math.min(...figures);
    const peerName = bench.nodes[figures.indexOf(peer)].name;
    bench.row(`${name}: ${measure}`, { ours: ours[measure], peer, peerName, unit, atMost: 1, note });
  }
}

/**
 * @param {Bench} bench
 * @param {string} format
 * @param {(file: string, shape: Shape) => void} write
 * @param {number} nodes in the smaller file
 * @param {number} samples
 */
function growth(bench, format, write, nodes, samples) {
  const commands = [10, 1].map((scale) => {
    const file = bench.file(`times-${scale}.${format}`);
    write(file, { nodes: nodes * scale, samples: samples * scale });
    return [bench.tickscope, 'report', file];
  });
  const [large, small] = bench.race(commands, { runs: 3 });
  expectSamples(large.stdout, 10 * samples);
  const row = { ours: large.time, peer: small.time, peerName: 'a tenth of it', unit: 'ms', atMost: 12 };
  bench.row(`${format}, ten times the input`, row);
}

/** @param {Bench} bench */
function deepStack(bench) {
  const file = bench.file('deep.cpuprofile');
  writeRecursion(file, DEPTH);
  const exported = (/** @type {string} */ format) => ['export', file, '--format', format, '-o', bench.file('deep.out')];
  const jobs = [['report', file], ['diff', file, file], ...['svg', 'html', 'cpuprofile', 'firefox'].map(exported)];
  const runs = jobs.map((job) => bench.run([bench.tickscope, ...job]));
  expectSamples(runs[0].stdout, DEPTH);
  const ours = Math.max(...runs.map((run) => run.time));
  bench.row(`deep stack of ${DEPTH}`, { ours, unit: 'ms', note: 'the slowest of report, diff and four exports' });
}

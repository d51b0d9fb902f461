// Large profiles, shaped like those of a big program: many functions, and deep, branching stacks.

import fs from 'node:fs';

const FUNCTIONS = 20_000;
const DEEPEST = 60;

/**
 * @typedef {object} Shape
 * @property {number} nodes distinct stacks
 * @property {number} samples
 *
 * @typedef {object} Call
 * @property {number} id
 * @property {number} code which function
 * @property {Call | undefined} parent
 * @property {number[]} children
 */

/** @returns {(limit: number) => number} the same whole numbers on every run, each below its limit */
function sequence() {
  let state = 1;
  return (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
}

/**
 * @param {Shape} shape
 * @returns {{ calls: Call[], samples: Int32Array }} the root first, and the id of each sample's call
 */
function generate({ nodes, samples }) {
  const below = sequence();
  /** @type {Call[]} */
  const calls = [{ id: 1, code: -1, parent: undefined, children: [] }];
  const path = [calls[0]];
  while (calls.length < nodes) {
    if (path.length === DEEPEST || below(4) === 0) path.length = Math.max(1, path.length - 1 - below(6));
    const parent = path[path.length - 1];
    const call = { id: calls.length + 1, code: below(1 + below(FUNCTIONS)), parent, children: [] };
    parent.children.push(call.id);
    calls.push(call);
    path.push(call);
  }
  return { calls, samples: Int32Array.from({ length: samples }, () => 2 + below(nodes - 1)) };
}

/** @param {number} code */
function callFrame(code) {
  if (code < 0) return { functionName: '(root)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 };
  const script = code % 400;
  const url = `file:///srv/app/${script % 2 ? `node_modules/package${script % 37}/lib` : 'src'}/module${script}.js`;
  return { functionName: `visitNode${code}`, scriptId: String(script), url, lineNumber: code >> 4, columnNumber: 17 };
}

/**
 * Writes a `.cpuprofile` as Node does.
 * @param {string} file
 * @param {Shape} shape
 */
export function writeCpuProfile(file, shape) {
  const { calls, samples } = generate(shape);
  const hits = new Int32Array(calls.length + 1);
  for (const id of samples) hits[id]++;
  const nodes = calls.map(({ id, code, children }) => ({
    id,
    callFrame: callFrame(code),
    hitCount: hits[id],
    children: children.length > 0 ? children : undefined,
    positionTicks: hits[id] > 0 ? [{ line: (code >> 4) + 2, ticks: hits[id] }] : undefined,
  }));
  const below = sequence();
  const deltas = samples.map(() => 1000 + below(120));
  const end = deltas.reduce((sum, delta) => sum + delta, 0);
  fs.writeFileSync(file, `{"nodes":${JSON.stringify(nodes)},"startTime":0,"endTime":${end},`);
  fs.appendFileSync(file, `"samples":[${samples}],"timeDeltas":[${deltas}]}`);
}

/**
 * Writes folded stacks, a line a sample.
 * @param {string} file
 * @param {Shape} shape
 */
export function writeFolded(file, shape) {
  const { calls, samples } = generate(shape);
  const stacks = [''];
  for (const { code, parent } of calls.slice(1)) stacks.push(`${stacks[parent.id - 1]};visitNode${code}`);
  fs.writeFileSync(file, Array.from(samples, (id) => `${stacks[id - 1].slice(1)} 1\n`).join(''));
}

/**
 * Writes a `.cpuprofile` of one recursion, with a sample at every level.
 * @param {string} file
 * @param {number} depth
 */
export function writeRecursion(file, depth) {
  const samples = Array.from({ length: depth }, (_, level) => level + 2);
  const nodes = [1, ...samples].map((id) => ({ id, callFrame: callFrame(id === 1 ? -1 : id % 2), children: [id + 1] }));
  nodes[depth].children = [];
  fs.writeFileSync(file, JSON.stringify({ nodes, samples, timeDeltas: samples.map(() => 1000) }));
}

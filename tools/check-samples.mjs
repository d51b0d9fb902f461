#!/usr/bin/env node
// Opens every file under some folders with tickscope, and compares each total with a count that
// is made here, by other means. A file in no format known here must only not crash it.
//
//   node tools/check-samples.mjs PATH/TO/tickscope FOLDER...
//
// pprof files are counted by `go tool pprof`, so `go` must be on PATH if there are any.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync, gunzipSync } from "node:zlib";

/**
 * What a file holds. `self` is the weight by function name, where that is simple to tell.
 * `invalid` means that the file breaks its format's rules, and must be refused.
 * @typedef {{format: string, total?: number, self?: Map<string, number>, invalid?: boolean}} Count
 */

/** @type {Record<string, number>} */
const NANOS = { nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9 };

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @type {(format: string, entries: [string, number][]) => Count} */
function tally(format, entries) {
  const self = new Map();
  for (const [name, weight] of entries) self.set(name, (self.get(name) ?? 0) + weight);
  return { format, total: sum([...self.values()]), self };
}

/** @type {(node: any) => string} */
const nameOf = (node) => (node?.callFrame ?? node)?.functionName || "(anonymous)";

/** @type {(node: any) => any[]} */
const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

/** @type {(nodes: any[], samples: number[]) => [string, number][]} */
function leaves(nodes, samples) {
  const names = new Map(nodes.map((node) => [node.id, nameOf(node).replace("(root)", "(program)")]));
  return samples.map((id) => [names.get(id) ?? "(unresolved)", 1]);
}

/** @type {<T>(items: T[], key: (item: T) => string) => T[][]} */
function groups(items, key) {
  const found = new Map();
  for (const item of items) (found.get(key(item)) ?? found.set(key(item), []).get(key(item))).push(item);
  return [...found.values()];
}

/** The time in which one thread has any span open. @type {(events: any[]) => number} */
function coveredMicros(events) {
  const edges = events.flatMap(({ ph, ts, dur, tdur, name }) =>
    ph === "X" && (dur ?? tdur) !== undefined
      ? [{ ts, name: "", step: 1 }, { ts: ts + (dur ?? tdur), name: "", step: -1 }]
      : [{ ts, name, step: ph === "E" ? -1 : 1 }],
  );
  edges.sort((a, b) => a.ts - b.ts || b.step - a.step);
  const open = new Map();
  let covered = 0;
  edges.forEach(({ ts, name, step }, index) => {
    if (sum([...open.values()]) > 0) covered += ts - edges[index - 1].ts;
    open.set(name, Math.max(0, (open.get(name) ?? 0) + step));
  });
  return covered;
}

/** @type {(json: any) => Count} */
function countTrace(json) {
  const events = json.traceEvents ?? json;
  const chunks = events.filter((/** @type {any} */ event) => event.args?.data?.cpuProfile);
  if (chunks.length > 0) {
    const sessions = groups(chunks, (/** @type {any} */ event) => `${event.pid} ${event.id ?? event.tid}`);
    return tally("trace", sessions.flatMap((session) => {
      const profiles = session.map((event) => event.args.data.cpuProfile);
      return leaves(profiles.flatMap((p) => p.nodes ?? []), profiles.flatMap((p) => p.samples ?? []));
    }));
  }
  if (json.samples?.length) return { format: "trace", total: json.samples.length };
  const spans = events.filter((/** @type {any} */ event) => ["B", "E", "X"].includes(event.ph));
  const threads = groups(spans, (/** @type {any} */ event) => `${event.pid} ${event.tid}`);
  return { format: "trace", total: 1e3 * sum(threads.map(coveredMicros)) };
}

/** @type {(json: any) => Count} */
function countSpeedscope(json) {
  /** @type {[string, number][]} */
  const entries = [];
  for (const { unit, samples = [], weights = [], events = [] } of json.profiles) {
    const add = (/** @type {number[]} */ stack, /** @type {number} */ weight) =>
      stack.length && entries.push([json.shared.frames[stack[stack.length - 1]].name, weight * (NANOS[unit] ?? 1)]);
    for (const [index, stack] of samples.entries()) add(stack, weights[index]);
    const open = [];
    for (const [index, { type, frame, at }] of events.entries()) {
      add(open, at - events[index - 1]?.at);
      if (type === "O") open.push(frame);
      else if (open.pop() !== frame) return { format: "speedscope", invalid: true };
    }
    if (open.length > 0) return { format: "speedscope", invalid: true };
  }
  return tally("speedscope", entries);
}

/** @type {(text: string) => Count | undefined} */
function countJson(text) {
  let json;
  for (const candidate of [text, `${text.replace(/,?\s*$/, "")}]`]) {
    try {
      json ??= JSON.parse(candidate);
    } catch {
      // A trace may be an array that was never closed.
    }
  }
  if (json?.head?.selfSize !== undefined) {
    return tally("heapprofile", flatten(json.head).map((node) => [nameOf(node), node.selfSize]));
  }
  if (json?.head || json?.nodes) {
    return tally("cpuprofile", leaves(json.nodes ?? flatten(json.head), json.samples));
  }
  if (json?.traceEvents || json?.[0]?.ph) return countTrace(json);
  return json?.profiles && json.shared ? countSpeedscope(json) : undefined;
}

/** @type {(lines: string[]) => Count | undefined} */
function countLines(lines) {
  if (/^(v8-version|shared-library),/.test(lines[0])) {
    return { format: "v8 log", total: lines.filter((line) => line.startsWith("tick,")).length };
  }
  const header = /^ *\S.*? [\d/]+ +(?:\[\d+\] +)?(?:[\d.]+: +)?(?:\d+ +)?([a-z][\w-]*):\S*(?: |$)/;
  const events = lines.flatMap((line) => header.exec(line)?.[1] ?? []);
  if (events.length > 0 && header.test(lines[0])) {
    return { format: "perf script", total: events.filter((event) => event === events[0]).length };
  }
  const counts = lines.flatMap((line) => /^\S.* (\d+(?:\.\d*)?)\s*$/.exec(line)?.[1] ?? []);
  if (counts.length > lines.length / 2 && lines.some((line) => line.includes(";"))) {
    return { format: "folded", total: sum(counts.map(Number)) };
  }
}

/** @type {(path: string) => Count} */
function countPprof(path) {
  const raw = execFileSync("go", ["tool", "pprof", "-raw", "-symbolize=none", path], { encoding: "utf8", maxBuffer: 2 ** 30 });
  const column = /^samples\/count/m.test(raw) ? 0 : -1;
  const rows = [...raw.slice(0, raw.indexOf("\nLocations")).matchAll(/^((?: +\d+)+):/gm)];
  return { format: "pprof", total: sum(rows.map((row) => Number(row[1].trim().split(/ +/).at(column)))) };
}

/** @type {(path: string, stored: Buffer) => Count | undefined} */
function count(path, stored) {
  const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
  const bytes = isGzip ? gunzipSync(stored) : stored;
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) return isGzip ? countPprof(path) : undefined;
  if (/^\s*(\{|\[\s*\{)/.test(text)) return countJson(text);
  return countLines(text.split(/\r?\n/).filter((line) => line.trim() && !/^(#|\/\/)( |$)/.test(line)));
}

/** What is wrong with tickscope's answer, if anything. @type {(expected: Count | undefined, run: any) => string | undefined} */
function fault(expected, run) {
  if (run.status !== 0 && run.status !== 2) return `crashed: ${run.signal ?? run.stderr}`;
  if (!expected) return;
  if (expected.invalid) return run.status === 2 ? undefined : "is invalid, but opened";
  if (run.status !== 0) return `refused: ${run.stderr}`;
  const report = JSON.parse(run.stdout);
  const differs = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) > 1e-9 * Math.max(a, b);
  const total = report.samples + report.waiting;
  if (differs(total, expected.total ?? 0)) return `has ${expected.total}, but tickscope found ${total}`;
  const found = tally("", report.functions.map((/** @type {any} */ row) => [row.name, row.self])).self;
  for (const [name, weight] of expected.self ?? []) {
    const own = name === "(idle)" ? report.waiting : (found?.get(name) ?? 0);
    if (differs(own, weight)) return `has ${weight} in ${name}, but tickscope found ${own}`;
  }
}

const [tickscope, ...folders] = process.argv.slice(2);
if (folders.length === 0) throw new Error("usage: check-samples.mjs TICKSCOPE FOLDER...");
const paths = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
);
/** @type {[string, number][]} */
const outcomes = [];
for (const path of paths.filter((path) => statSync(path).isFile()).sort()) {
  const input = path.endsWith(".br") ? brotliDecompressSync(readFileSync(path)) : readFileSync(path);
  const expected = count(path, input);
  const run = spawnSync(tickscope, ["report", "--json", "-"], { input, encoding: "utf8", maxBuffer: 2 ** 30, timeout: 120_000 });
  const problem = fault(expected, run);
  if (problem) console.log(`FAIL ${path}: ${problem.trim()}`);
  else if (!expected && run.status === 0) console.log(`note ${path}: opened, but is not counted here`);
  const other = run.status === 0 ? "other, opened" : "other, refused";
  outcomes.push([problem ? "FAILED" : expected ? `${expected.format}, agreed` : other, 1]);
}
const summary = tally("", outcomes).self ?? new Map();
for (const [outcome, files] of [...summary].sort()) console.log(`${String(files).padStart(5)}  ${outcome}`);
process.exitCode = summary.has("FAILED") || outcomes.length === 0 ? 1 : 0;

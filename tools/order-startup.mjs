// Rewrites ui/startup.ld from the functions that the release binary runs for a one-line script.
//
//     cargo build --release && node tools/order-startup.mjs
//
// It needs `nm`, and `qemu-x86_64` (Debian's qemu-user), which logs each function that it enters.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const RELEASE = path.join(ROOT, 'target/release');

/** A pattern that brings along more code than this spreads the rest out, and is left out. */
const MOST_UNUSED_BYTES = 12_000;

/** @returns {Set<string>} the symbols that a start with a warm code cache runs, in order */
function trace() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tickscope-order-'));
  const [script, log] = ['hello.js', 'qemu.log'].map((name) => path.join(folder, name));
  fs.writeFileSync(script, 'console.log("hello", 1);');
  const options = { env: { ...process.env, XDG_CACHE_HOME: folder } };
  const tickscope = path.join(RELEASE, 'tickscope');
  execFileSync(tickscope, [script], options);
  execFileSync('qemu-x86_64', ['-d', 'in_asm', '-D', log, tickscope, script], options);
  const entered = fs.readFileSync(log, 'utf8').match(/(?<=^IN: )_[ZR].+/gm);
  fs.rmSync(folder, { recursive: true });
  return new Set(entered);
}

/** @returns {Map<string, { crate: string, size: number }>} the binary's symbols */
function symbols() {
  /** @type {(files: string[]) => string[][]} */
  const list = (files) =>
    execFileSync('nm', ['-APS', '--defined-only', ...files], { encoding: 'utf8', maxBuffer: 1 << 30, stdio: 'pipe' })
      .split('\n')
      .map((line) => line.split(' '));
  const deps = path.join(RELEASE, 'deps');
  const archives = fs.readdirSync(deps).filter((name) => name.endsWith('.rlib'));
  const crates = new Map(
    list(archives.map((name) => path.join(deps, name))).map(([file, name]) => [name, /\[(\w+-)/.exec(file)?.[1]]),
  );
  const linked = list([path.join(RELEASE, 'tickscope')]).filter((fields) => fields[4]);
  return new Map(linked.map(([, name, , , size]) => [name, { crate: crates.get(name) ?? '', size: parseInt(size, 16) }]));
}

/**
 * Leaves out the hashes, which change with the compiler and the crates' versions.
 * @param {string} symbol
 * @param {string} crate
 */
function pattern(symbol, crate) {
  const name = symbol.replace(/(17h[0-9a-f]{16}E)?(\.llvm\.\d+)?$/, '*').replace(/Cs[0-9A-Za-z]+_/g, 'Cs*_');
  return `*${crate && `${crate}*`}(.text.*${name})`;
}

const used = trace();
/** @type {Map<string, number>} */
const unusedBytes = new Map();
const all = symbols();
for (const [symbol, { crate, size }] of all) {
  const key = pattern(symbol, crate);
  unusedBytes.set(key, (unusedBytes.get(key) ?? 0) + (used.has(symbol) ? 0 : size));
}
const patterns = new Set([...used].map((symbol) => pattern(symbol, all.get(symbol).crate)));
const lines = [...patterns].filter((key) => unusedBytes.get(key) <= MOST_UNUSED_BYTES).sort();
const head = '/* Written by tools/order-startup.mjs. A line that no longer matches anything does no harm. */';
const script = `${head}\nSECTIONS { .text.start : {\n${lines.join('\n')}\n} } INSERT BEFORE .text;\n`;
fs.writeFileSync(path.join(ROOT, 'ui/startup.ld'), script);

#!/usr/bin/env node
// Fills corpus/ from the project's own fixtures. Needs Node 24 or later, for zstd.
//
//   node fuzz/seed.mjs PATH/TO/tickscope

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gunzipSync, gzipSync, zstdCompressSync, zstdDecompressSync } from "node:zlib";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const PROGRAMS = ["events.js", "billing.js"];
const LOG_FLAGS = ["--prof", "--log-ic", "--log-maps", "--log-deopt", "--log-source-code", "--log-source-position"];
const RECORDING_HEADER_BYTES = 12;

/** @type {(target: string, name: string, bytes: Buffer | string) => void} */
function add(target, name, bytes) {
  const folder = join(import.meta.dirname, "corpus", target);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), bytes);
}

/**
 * Cuts a run down to the last few short items of each kind, which are the program's own rather
 * than the runtime's.
 * @type {<T extends {length: number}>(items: T[], kindOf: (item: T) => unknown) => T[]}
 */
function latest(items, kindOf) {
  const counts = new Map();
  const isKept = (/** @type {any} */ item) => {
    const count = counts.get(kindOf(item)) ?? 0;
    return item.length < 2000 && count < 16 && counts.set(kindOf(item), count + 1);
  };
  return items.toReversed().filter(isKept).reverse();
}

/** Each record of a recording's stream, with its length. @type {(stream: Buffer) => Buffer[]} */
function records(stream) {
  const found = [];
  for (let at = 0; at < stream.length; at += found[found.length - 1].length) {
    found.push(stream.subarray(at, at + 4 + stream.readUInt32LE(at)));
  }
  return found;
}

/** The event's tag, which follows the varints of thread and time. @type {(record: Buffer) => number} */
const tagOf = (record) => record.subarray(4, 32).filter((byte) => byte < 0x80)[2];

if (process.argv.length !== 3) throw new Error("usage: seed.mjs TICKSCOPE");
const tickscope = resolve(process.argv[2]);
for (const name of readdirSync(join(FIXTURES, "formats"))) {
  const path = join(FIXTURES, "formats", name);
  add(name.endsWith(".log") ? "v8_log" : "import", name, readFileSync(path));
  add("import", `${name}.pb`, gunzipSync(execFileSync(tickscope, ["export", path, "--format", "pprof", "-o", "-"])));
}
add("import", "shop.folded.gz", gzipSync(readFileSync(join(FIXTURES, "formats/shop.folded"))));

const cwd = mkdtempSync(join(tmpdir(), "tickscope-seed-"));
try {
  for (const name of PROGRAMS) {
    const program = join(FIXTURES, "cases", name);
    execFileSync(process.execPath, [...LOG_FLAGS, "--no-logfile-per-isolate", "--logfile=v8.log", program], { cwd });
    const lines = readFileSync(join(cwd, "v8.log"), "utf8").split("\n");
    add("v8_log", `${name}.log`, latest(lines, (line) => line.split(",", 1)[0]).join("\n"));

    execFileSync(tickscope, ["--prof", "--heap", "--no-ui", "-o", `${name}.ticks`, process.execPath, program], { cwd, stdio: "ignore" });
    const file = readFileSync(join(cwd, `${name}.ticks`));
    const kept = Buffer.concat(latest(records(zstdDecompressSync(file.subarray(RECORDING_HEADER_BYTES))), tagOf));
    add("recording", `${name}.records`, kept);
    add("recording", `${name}.ticks`, Buffer.concat([file.subarray(0, RECORDING_HEADER_BYTES), zstdCompressSync(kept)]));
  }
} finally {
  rmSync(cwd, { recursive: true });
}

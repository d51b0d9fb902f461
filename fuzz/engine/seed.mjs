#!/usr/bin/env node
// Fills corpus/ from the engine's own tests and the host's source.
//
//   node fuzz/engine/seed.mjs PATH/TO/tickscope

import { spawnSync } from "node:child_process";
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const ENGINE = join(import.meta.dirname, "../../engine");
const SUBJECT = "aab abcabc Ab1_ é\n-x.y/z 12.5 foo";
/** The envelope, the source's fingerprint, and whether it is a module. */
const ENTRY_HEADER_BYTES = 40 + 16 + 1;
const LITERAL = /[(=,] ?\/((?![*/])(?:\\.|\[(?:\\.|[^\]\n\\])*\]|[^/\n\\[])+)\/([a-z]*)/g;
const RAW_STRING = /\br"([^"\n]+)"/g;

let count = 0;

/** @type {(target: string, bytes: Buffer | string) => void} */
function add(target, bytes) {
  const folder = join(import.meta.dirname, "corpus", target);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `seed-${count++}`), bytes);
}

if (process.argv.length !== 3) throw new Error("usage: seed.mjs TICKSCOPE");
const tickscope = resolve(process.argv[2]);
const scripts = globSync(join(ENGINE, "tests/scripts/*/*.{js,mjs,ts}"));

for (const path of [...scripts, ...globSync(join(ENGINE, "crates/host/js/**/*.js"))]) {
  for (const [, pattern, flags] of readFileSync(path, "utf8").matchAll(LITERAL)) add("regexp", `${flags}\0${pattern}\0${SUBJECT}`);
}
for (const path of globSync(join(ENGINE, "crates/regexp/tests/*/*.rs"))) {
  for (const [, pattern] of readFileSync(path, "utf8").matchAll(RAW_STRING)) {
    for (const flags of ["", "iv"]) add("regexp", `${flags}\0${pattern}\0${SUBJECT}`);
  }
}

const folder = mkdtempSync(join(tmpdir(), "tickscope-seed-"));
try {
  const options = { env: { XDG_CACHE_HOME: folder }, stdio: "ignore" };
  for (const path of scripts) spawnSync(tickscope, ["--expose-262", "--no-lazy", path], options);
  for (const path of globSync(join(folder, "tickscope/*.code"))) add("code_cache", readFileSync(path).subarray(ENTRY_HEADER_BYTES));

  const blob = join(folder, "app.blob");
  spawnSync(tickscope, ["--build-snapshot", "--snapshot-blob", blob, "-e", "globalThis.kept = 1"], options);
  add("snapshot", readFileSync(blob).subarray(0, 256));
} finally {
  rmSync(folder, { recursive: true });
}

// Prints each of tickscope's figures beside its peer's, with their ratio. See `--help`.

import fs from 'node:fs';
import { parseArgs } from 'node:util';

import { Bench } from './lib/bench.mjs';

const GROUPS = new URL('groups/', import.meta.url);

const USAGE = `\
Usage: node bench/run.mjs [GROUP...] [OPTIONS]

  --tickscope FILE  the binary to measure [default: target/release/tickscope]
  --node FILE       a Node to compare with; give it once for each version [default: this one]
  --qjs FILE        QuickJS [default: qjs]
  --octane DIR      a checkout of chromium/octane
  --awfy DIR        a checkout of smarr/are-we-fast-yet
  --npm DIR         a folder in which typescript, acorn, marked and lodash are installed
  --only A,B        only the rows whose names hold one of these: richards, awfy/, tsc
  --runs N          take the best of N runs [default: each group's own]
  --cpu             compare CPU time instead of wall time, for a busy machine
  --keep DIR        write the programs here and keep them, to profile one by hand

Exits 1 if a figure misses its goal or cannot be measured. It needs GNU time.

Groups (all of them by default):`;

/**
 * A file in `groups/`.
 * @typedef {object} Group
 * @property {string} about
 * @property {(bench: Bench) => void | Promise<void>} run
 */

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tickscope: { type: 'string' },
    node: { type: 'string', multiple: true },
    qjs: { type: 'string' },
    octane: { type: 'string' },
    awfy: { type: 'string' },
    npm: { type: 'string' },
    only: { type: 'string' },
    runs: { type: 'string' },
    cpu: { type: 'boolean' },
    keep: { type: 'string' },
    help: { type: 'boolean', short: 'h' },
  },
});

/** @type {Map<string, Group>} */
const groups = new Map();
for (const file of fs.readdirSync(GROUPS).sort()) {
  groups.set(file.replace(/\.mjs$/, ''), await import(new URL(file, GROUPS)));
}

const unknown = positionals.find((name) => !groups.has(name));
if (options.help || unknown) {
  if (unknown) console.error(`There is no group named ${unknown}.\n`);
  console.log(USAGE);
  for (const [name, group] of groups) console.log(`  ${name.padEnd(16)}  ${group.about}`);
  process.exit(unknown ? 2 : 0);
}

const bench = new Bench(options);
try {
  for (const name of positionals.length > 0 ? positionals : groups.keys()) {
    console.log(`\n== ${name}: ${groups.get(name).about}`);
    try {
      await groups.get(name).run(bench);
    } catch (error) {
      bench.fail(name, error);
    }
  }
} finally {
  bench.close();
}
process.exitCode = bench.missed ? 1 : 0;

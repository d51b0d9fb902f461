// The real `tsc` command, and a project for it to check.

import fs from 'node:fs';

/** @typedef {import('./bench.mjs').Bench} Bench */

/**
 * @param {Bench} bench
 * @returns {string} the script behind the `tsc` command
 */
export function tscScript(bench) {
  return bench.suite('npm', 'node_modules/typescript/lib/tsc.js');
}

/**
 * @param {Bench} bench
 * @returns {string[]} the script and arguments that check acorn against the standard libraries
 */
export function tscCheck(bench) {
  bench.file('project/acorn.js', fs.readFileSync(bench.suite('npm', 'node_modules/acorn/dist/acorn.js')));
  const compilerOptions = { allowJs: true, outDir: 'out', target: 'es2020', types: [] };
  const project = bench.file('project/tsconfig.json', JSON.stringify({ compilerOptions, files: ['acorn.js'] }));
  return [tscScript(bench), '-p', project];
}

// What every group is handed: the programs to compare, a stopwatch, and the table.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** The repository's root. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const TIMEOUT_SECONDS = 300;

/**
 * @typedef {object} Run
 * @property {number} time milliseconds of wall time, or with `--cpu` of CPU time
 * @property {number} wall milliseconds
 * @property {number} memory the peak, in megabytes
 * @property {string} stdout
 * @property {string} stderr
 *
 * @typedef {object} RunOptions
 * @property {string} [cwd]
 * @property {Record<string, string>} [env] added to the environment
 * @property {boolean} [warmCache] keep the code cache of the previous run
 * @property {number} [runs] how many rounds, unless `--runs` says
 * @property {boolean} [paired] compare within each round, for differences of a few percent
 *
 * @typedef {object} Row
 * @property {number} ours
 * @property {number} [peer]
 * @property {string} [peerName]
 * @property {string} unit
 * @property {number} [atMost] the goal for the ratio, or without a peer for our figure
 * @property {number} [atLeast]
 * @property {string} [note]
 */

export class Bench {
  /** Some figure missed its goal or could not be measured. */
  missed = false;
  #options;

  /** @param {Record<string, any>} options the command line's */
  constructor(options) {
    this.#options = options;
    this.tickscope = path.resolve(options.tickscope ?? path.join(ROOT, 'target/release/tickscope'));
    this.qjs = absoluteIfPath(options.qjs ?? 'qjs');
    /** @type {{ path: string, name: string }[]} oldest first */
    this.nodes = (options.node ?? [process.execPath])
      .map(absoluteIfPath)
      .map((file) => ({ path: file, name: `node ${majorVersion(file)}` }))
      .sort((a, b) => a.name.localeCompare(b.name));
    this.scratch = path.resolve(options.keep ?? fs.mkdtempSync(path.join(os.tmpdir(), 'tickscope-bench-')));
    fs.mkdirSync(this.scratch, { recursive: true });
  }

  close() {
    if (!this.#options.keep) fs.rmSync(this.scratch, { recursive: true });
  }

  /**
   * @param {'octane' | 'awfy' | 'npm'} option
   * @param {string[]} parts
   * @returns {string} a path in an outside suite
   */
  suite(option, ...parts) {
    if (!this.#options[option]) throw new Error(`it needs --${option} DIR`);
    return path.resolve(this.#options[option], ...parts);
  }

  /**
   * @param {string} name
   * @param {string | Buffer} [contents]
   * @returns {string} a path in the scratch folder, written if there are contents
   */
  file(name, contents) {
    const file = path.join(this.scratch, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (contents !== undefined) fs.writeFileSync(file, contents);
    return file;
  }

  /**
   * Takes one measurement if `--only` wants it. Its failure does not stop the others.
   * @template T
   * @param {string} name
   * @param {() => T} measure
   * @returns {T | undefined}
   */
  attempt(name, measure) {
    if (!this.wants(name)) return undefined;
    try {
      return measure();
    } catch (error) {
      this.fail(name, error);
      return undefined;
    }
  }

  /** @param {string} name */
  wants(name) {
    return this.#options.only?.split(',').some((word) => name.includes(word)) ?? true;
  }

  /** @param {string} name a row that `--only` must name by more than its suite */
  isChosen(name) {
    return this.#options.only?.split(',').some((word) => name.endsWith(word)) ?? false;
  }

  /**
   * @param {string} name
   * @param {Error} error
   */
  fail(name, error) {
    this.missed = true;
    console.log(`${name.padEnd(40)} FAILED: ${error.message}`);
  }

  /**
   * Runs a command to its end, which must be a success.
   * @param {string[]} command
   * @param {RunOptions} [options]
   * @returns {Run}
   */
  run(command, { cwd = this.scratch, env = {}, warmCache = false } = {}) {
    const [usage, cache] = [this.file('usage.txt'), this.file('cache')];
    if (!warmCache) fs.rmSync(cache, { recursive: true, force: true });
    const timed = ['-f', '%U %S %M', '-o', usage, ...command];
    const start = performance.now();
    const result = spawnSync('timeout', [String(TIMEOUT_SECONDS), 'time', ...timed], {
      cwd,
      env: { ...process.env, XDG_CACHE_HOME: cache, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    });
    const wall = performance.now() - start;
    if (result.status !== 0) {
      const said = result.error?.message ?? (result.stderr || result.stdout).trim().slice(0, 400);
      throw new Error(`${command.join(' ')} ended with ${result.status}: ${said}`);
    }
    const [user, system, kilobytes] = fs.readFileSync(usage, 'utf8').split(' ').map(Number);
    const time = this.#options.cpu ? (user + system) * 1e3 : wall;
    return { time, wall, memory: kilobytes / 1024, stdout: result.stdout, stderr: result.stderr };
  }

  /**
   * Runs commands in turns, so that a change in the machine's load meets all of them.
   * @param {string[][]} commands
   * @param {RunOptions} [options]
   * @returns {Run[]} the fastest run of each. If `paired`, its time is instead the first command's
   * median, times the median of its ratios to that command: one lucky run decides nothing.
   */
  race(commands, options = {}) {
    const length = this.runs(options.runs ?? 1);
    const rounds = Array.from({ length }, () => commands.map((command) => this.run(command, options)));
    const usual = median(rounds.map(([first]) => first.time));
    return commands.map((_, index) => {
      const best = rounds.map((round) => round[index]).reduce((a, b) => (b.time < a.time ? b : a));
      const ratio = median(rounds.map((round) => round[index].time / round[0].time));
      return options.paired ? { ...best, time: usual * ratio } : best;
    });
  }

  /** @param {number} usual */
  runs(usual) {
    return Number(this.#options.runs ?? usual);
  }

  /**
   * @param {string} profile
   * @returns {any} what `report --json` says of it
   */
  report(profile) {
    return JSON.parse(this.run([this.tickscope, 'report', profile, '--json']).stdout);
  }

  /**
   * Prints a figure, with its peer, their ratio and the verdict where it has them.
   * @param {string} name
   * @param {Row} row
   */
  row(name, { ours, peer, peerName, unit, atMost, atLeast, note }) {
    const judged = peer === undefined ? ours : ours / peer;
    const cells = [name.padEnd(40), figure(ours, unit)];
    if (peer !== undefined) cells.push(figure(peer, unit), peerName.padEnd(18), figure(judged, 'x'));
    if (atMost !== undefined || atLeast !== undefined) {
      const met = judged <= (atMost ?? Infinity) && judged >= (atLeast ?? -Infinity);
      const goal = atMost === undefined ? `at least ${atLeast}` : `at most ${Number(atMost.toPrecision(4))}`;
      this.missed ||= !met;
      cells.push(`${met ? 'ok' : 'MISSED'} (${goal})`);
    }
    console.log([...cells, note ?? ''].join(' ').trimEnd());
  }
}

/** @param {number[]} numbers */
function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** @param {number[]} numbers */
export function geometricMean(numbers) {
  return Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
}

/**
 * @param {number} value
 * @param {string} unit
 */
function figure(value, unit) {
  const digits = Number.isInteger(value) || value >= 100 ? value.toFixed(0) : value.toPrecision(3);
  return `${digits.padStart(8)} ${unit.padEnd(2)}`;
}

/** @param {string} program a path, or a name to look up on `PATH` */
function absoluteIfPath(program) {
  return program.includes('/') ? path.resolve(program) : program;
}

/** @param {string} node */
function majorVersion(node) {
  return parseInt(execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }), 10);
}

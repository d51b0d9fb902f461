// `console`.
'use strict';

const { formatList, inspect } = require('internal/inspect/format');
const native = require('internal/native');
const { process } = require('internal/process');

/** @type {(milliseconds: number) => string} */
function durationText(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const clock = new Date(milliseconds).toISOString().slice(14, 23);
  const hours = Math.floor(milliseconds / 3_600_000);
  return hours > 0 ? `${hours}:${clock} (h:mm:ss.mmm)` : `${clock.replace(/^0/, '')} (m:ss.mmm)`;
}

/** @typedef {{ write(text: string): unknown, getColorDepth?(): number }} Output */

/** @type {WeakMap<Output, boolean>} Asking takes system calls, and the answer lasts for a run. */
let colorSupport = new WeakMap();

/** @type {(stream: Output) => boolean} */
function takesColor(stream) {
  if (!colorSupport.has(stream)) colorSupport.set(stream, stream.getColorDepth?.() > 2);
  return colorSupport.get(stream);
}

/**
 * The methods are closures, so they work when they are passed around without their console.
 * @param {{ stdout: Output, stderr?: Output }} streams Read at each call.
 * @param {{ colorMode?: boolean | 'auto', inspectOptions?: object, groupIndentation?: number }} settings
 * @returns {Record<string, Function>}
 */
function consoleMethods(streams, { colorMode = 'auto', inspectOptions, groupIndentation = 2 }) {
  const counts = new Map();
  const startTimes = new Map();
  let indent = '';

  /** @type {(stream: Output) => object} */
  const optionsFor = (stream) => ({
    colors: colorMode === 'auto' ? takesColor(stream) : colorMode,
    ...inspectOptions,
  });

  /** @type {(stream: Output, values: unknown[]) => void} */
  function print(stream, values) {
    const text =
      values.length === 1 && typeof values[0] === 'string'
        ? values[0]
        : formatList(optionsFor(stream), values);
    stream.write(indent ? `${indent}${text.replaceAll('\n', `\n${indent}`)}\n` : `${text}\n`);
  }

  /** @type {(method: string, label: string, values: unknown[]) => void} */
  function printElapsed(method, label, values) {
    if (!startTimes.has(label))
      return process.emitWarning(`No such label '${label}' for console.${method}()`);
    methods.log('%s: %s', label, durationText(native.now() - startTimes.get(label)), ...values);
  }

  const methods = {
    log: (...values) => print(streams.stdout, values),
    info: (...values) => print(streams.stdout, values),
    debug: (...values) => print(streams.stdout, values),
    dirxml: (...values) => print(streams.stdout, values),
    warn: (...values) => print(streams.stderr ?? streams.stdout, values),
    error: (...values) => print(streams.stderr ?? streams.stdout, values),
    dir(value, options) {
      print(streams.stdout, [
        inspect(value, { customInspect: false, ...optionsFor(streams.stdout), ...options }),
      ]);
    },
    table(data, columns) {
      if (data === null || typeof data !== 'object') return methods.log(data);
      methods.log(require('internal/table').table(data, columns, optionsFor(streams.stdout)));
    },
    trace: function trace(...values) {
      const origin = { name: 'Trace', message: formatList({}, values) };
      Error.captureStackTrace(origin, trace);
      methods.error(origin.stack);
    },
    assert(holds, ...values) {
      if (holds) return;
      const [first, ...rest] = values;
      methods.warn(
        values.length === 0 ? 'Assertion failed' : `Assertion failed: ${first}`,
        ...rest,
      );
    },
    count(label = 'default') {
      label = `${label}`;
      counts.set(label, (counts.get(label) ?? 0) + 1);
      methods.log(`${label}: ${counts.get(label)}`);
    },
    countReset(label = 'default') {
      if (!counts.delete(`${label}`)) process.emitWarning(`Count for '${label}' does not exist`);
    },
    time(label = 'default') {
      if (startTimes.has(`${label}`))
        process.emitWarning(`Label '${label}' already exists for console.time()`);
      else startTimes.set(`${label}`, native.now());
    },
    timeLog: (label = 'default', ...values) => printElapsed('timeLog', `${label}`, values),
    timeEnd(label = 'default') {
      printElapsed('timeEnd', `${label}`, []);
      startTimes.delete(`${label}`);
    },
    group(...values) {
      if (values.length > 0) methods.log(...values);
      indent += ' '.repeat(groupIndentation);
    },
    groupCollapsed: (...values) => methods.group(...values),
    groupEnd() {
      indent = indent.slice(groupIndentation);
    },
    clear() {
      if (streams.stdout.isTTY) streams.stdout.write('\x1b[1;1H\x1b[0J');
    },
    // As in Node, these three speak only to a debugger.
    profile() {},
    profileEnd() {},
    timeStamp() {},
  };
  return methods;
}

class Console {
  /** @param {any} options A stream, or the streams and settings. @param {Output} [stderr] */
  constructor(options, stderr) {
    const settings = typeof options.write === 'function' ? { stdout: options, stderr } : options;
    const methods = consoleMethods(settings, settings);
    for (const name of Object.keys(methods)) this[name] ??= methods[name];
  }
}

module.exports = Object.assign(consoleMethods(process, {}), { Console });
Object.defineProperty(module.exports, Symbol.toStringTag, { value: 'console', configurable: true });
require('internal/snapshot').whenResumed(() => (colorSupport = new WeakMap()));

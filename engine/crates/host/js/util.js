// `node:util`.
'use strict';

const { checkType, coded, defineMissing, invalidValue } = require('internal/errors');
const { formatList } = require('internal/inspect/format');
const { defineLazy } = require('internal/lazy');
const process = require('process');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');

/** @type {(original: Function) => (...args: unknown[]) => Promise<unknown>} */
function promisify(original) {
  checkType(original, 'original', 'function');
  if (original[PROMISIFIED]) return original[PROMISIFIED];
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
    });
  }
  Object.defineProperty(promisified, PROMISIFIED, { value: promisified, configurable: true });
  return Object.defineProperty(Object.assign(promisified, original), 'name', {
    value: original.name,
  });
}
promisify.custom = PROMISIFIED;

/** @type {(original: (...args: any[]) => Promise<unknown>) => Function} */
function callbackify(original) {
  checkType(original, 'original', 'function');
  return function (...args) {
    const callback = args.pop().bind(this);
    const asError = (reason) =>
      reason ||
      Object.assign(
        coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'),
        { reason },
      );
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (reason) => process.nextTick(callback, asError(reason)),
    );
  };
}

/** @type {(Child: Function, Parent: Function) => void} */
function inherits(Child, Parent) {
  checkType(Child, 'ctor', 'function');
  checkType(Parent, 'superCtor', 'function');
  Object.defineProperty(Child, 'super_', { value: Parent, writable: true, configurable: true });
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
}

/** @type {(original: Function, message: string, code?: string) => Function} */
function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(...args) {
    if (!hasWarned) process.emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @type {(section: string) => ((...values: unknown[]) => void) & { enabled: boolean }} */
function debuglog(section) {
  const name = section.toUpperCase();
  const covers = (wanted) =>
    wanted.endsWith('*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
  const enabled = (process.env.NODE_DEBUG ?? '').toUpperCase().split(',').some(covers);
  const log = (...values) => {
    if (enabled) process.stderr.write(`${name} ${process.pid}: ${formatList({}, values)}\n`);
  };
  return Object.assign(log, { enabled });
}

/** @type {(formats: string | string[], text: string, options?: { validateStream?: boolean, stream?: any }) => string} */
function styleText(formats, text, { validateStream = true, stream = process.stdout } = {}) {
  checkType(text, 'text', 'string');
  const styled = [formats].flat().reduceRight((inner, format) => {
    const codes = require('internal/inspect/style').colors[format];
    if (!codes) throw invalidValue('format', format);
    return `\x1b[${codes[0]}m${inner}\x1b[${codes[1]}m`;
  }, text);
  return !validateStream || stream.getColorDepth?.() > 2 ? styled : text;
}

/** @type {(count?: number) => object[]} */
function getCallSites(count = 10) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Error.stackTraceLimit = typeof count === 'number' ? count : 10;
    Error.prepareStackTrace = (_, sites) => sites;
    Error.captureStackTrace(holder, getCallSites);
    return holder.stack.map((site) => ({
      functionName: site.getFunctionName() ?? '',
      scriptName: site.getFileName() ?? '',
      lineNumber: site.getLineNumber(),
      column: site.getColumnNumber(),
      columnNumber: site.getColumnNumber(),
    }));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

const util = {
  getCallSites,
  promisify,
  callbackify,
  inherits,
  deprecate,
  debuglog,
  styleText,
  debug: debuglog,
  isArray: Array.isArray,
  _extend: Object.assign,
  /** @type {(...values: unknown[]) => string} */
  format: (...values) => formatList({}, values),
  /** @type {(options: object, ...values: unknown[]) => string} */
  formatWithOptions: (options, ...values) => formatList(options, values),
  /** @type {(a: unknown, b: unknown) => boolean} */
  isDeepStrictEqual: (a, b) => require('internal/compare').isDeepEqual(a, b, true),
  /** @type {(text: string) => string} */
  stripVTControlCharacters: (text) => require('internal/inspect/style').stripEscapes(text),
  /** @type {(text: string) => string} */
  toUSVString: (text) => `${text}`.toWellFormed(),
  /** @type {(errno: number) => string} */
  getSystemErrorName: (errno) => require('internal/native').describeErrno(errno)[0],
};
defineLazy(util, 'inspect', () => require('internal/inspect/index').inspect);
defineLazy(util, 'types', () => require('util/types'));
defineLazy(util, 'parseArgs', () => require('internal/parse_args').parseArgs);
for (const name of ['TextEncoder', 'TextDecoder'])
  defineLazy(util, name, () => require('internal/text')[name]);
defineMissing(
  util,
  'util',
  'MIMEType MIMEParams aborted diff getSystemErrorMap getSystemErrorMessage parseEnv',
);

module.exports = util;

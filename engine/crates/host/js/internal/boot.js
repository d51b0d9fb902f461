// Defines the globals, and exports what the Rust half of the host calls. What this loads is in the
// start-up snapshot, so nothing here may look at the process or the clock.
'use strict';

const { checkType, missingFunction } = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const loop = require('internal/loop');
const { runMain } = require('internal/modules/commonjs');
const native = require('internal/native');
const { process, announce, announceExit } = require('internal/process');
const snapshot = require('internal/snapshot');

const LAZY_GLOBALS = {
  buffer: 'Buffer atob btoa',
  timers: 'setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate',
  perf_hooks: 'performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver',
  'internal/blob': 'Blob File',
  'internal/clone': 'structuredClone',
  'internal/messages': 'MessageChannel MessageEvent MessagePort',
  'internal/text': 'TextEncoder TextDecoder',
  'internal/url': 'URL URLSearchParams',
  'internal/web_crypto': 'crypto',
  'internal/web_events': 'DOMException Event CustomEvent EventTarget AbortController AbortSignal',
  'internal/web_streams/index':
    'ReadableStream ReadableStreamDefaultController ReadableStreamDefaultReader WritableStream WritableStreamDefaultWriter TransformStream',
};

/** @type {(callback: () => void) => void} */
function queueMicrotask(callback) {
  checkType(callback, 'callback', 'function');
  native.queueMicrotask(callback);
}

/** @type {(name: string) => boolean} Whether Node has the global as enumerable. */
const isListed = (name) => name[0] >= 'a' && name !== 'console' && name !== 'process';

const globals = {
  global: globalThis,
  console: require('console'),
  process,
  queueMicrotask,
  fetch: missingFunction('fetch'),
};
for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, {
    value,
    enumerable: isListed(name),
    writable: true,
    configurable: true,
  });
}
for (const [source, names] of Object.entries(LAZY_GLOBALS)) {
  for (const name of names.split(' '))
    defineLazy(globalThis, name, () => require(source)[name], isListed(name));
}

module.exports = {
  runMain,
  nextTick: loop.nextTick,
  nextTask: loop.nextTask,
  isAlive: loop.isAlive,
  exit: announceExit,
  prepareSnapshot: snapshot.prepare,
  resumeSnapshot: snapshot.resume,
  /** @type {() => Function | undefined} */
  snapshotMain: () => snapshot.program.main,
  /** @type {() => unknown} */
  beforeExit: () => announce('beforeExit'),
  /** @type {(name: string, number: number) => unknown} */
  signal: (name, number) => process.emit(name, name, number),
  /** @type {(error: unknown) => boolean} */
  uncaught: (error) => require('internal/uncaught').offerException(error, 'uncaughtException'),
  /** @type {(reason: unknown, promise: Promise<unknown>) => boolean} */
  unhandled: (reason, promise) => require('internal/uncaught').offerRejection(reason, promise),
  /** @type {(error: unknown) => string} */
  describeFailure: (error) => require('internal/uncaught').describe(error),
  /** @type {(code: number) => void} */
  setExitCode: (code) => void (process.exitCode = code),
  /** @type {(specifier: string, referrer: string | undefined, type?: string) => number} */
  importModule: (specifier, referrer, type) =>
    require('internal/modules/esm').load(specifier, referrer, type),
  /** @type {(meta: object, url: string) => void} */
  fillImportMeta: (meta, url) => require('internal/modules/esm').fillImportMeta(meta, url),
};

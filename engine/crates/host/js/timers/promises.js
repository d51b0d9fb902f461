// `node:timers/promises`.
'use strict';

const { abortError } = require('internal/errors');
const timers = require('timers');

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @type {(start: (done: () => void) => any, clear: Function, value: unknown, options?: Options) => Promise<unknown>} */
function wait(start, clear, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal);
    const abort = () => {
      clear(handle);
      reject(abortError(signal));
    };
    const handle = start(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    if (!ref) handle.unref();
    signal?.addEventListener('abort', abort);
  });
}

/** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
const setTimeout = (delay, value, options) =>
  wait((done) => timers.setTimeout(done, delay), timers.clearTimeout, value, options);

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
const setImmediate = (value, options) =>
  wait(timers.setImmediate, timers.clearImmediate, value, options);

/** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
async function* setInterval(delay, value, options) {
  for (;;) yield await setTimeout(delay, value, options);
}

const scheduler = {
  /** @type {(delay: number, options?: Options) => Promise<void>} */
  wait: (delay, options) => setTimeout(delay, undefined, options),
  /** @type {() => Promise<void>} */
  yield: () => setImmediate(),
};

module.exports = { setTimeout, setImmediate, setInterval, scheduler };

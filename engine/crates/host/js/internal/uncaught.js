// Exceptions and rejections that the program did not catch.
'use strict';

const { runOnNode } = require('internal/errors');
const { inspect } = require('internal/inspect/index');
const { process } = require('internal/process');

/** Left undefined, so that packages which test for them take their other path. */
const ABSENT_GLOBALS =
  /^(Intl|Temporal|WebAssembly|crypto|Crypto\w*|SubtleCrypto|navigator|Blob|File|FormData|Headers|Request|Response|WebSocket|Message(Channel|Port|Event)|BroadcastChannel|\w+Stream)(?= is not defined$)/;

/** @type {(error: unknown, origin: string) => boolean} Whether a listener took it. */
function offerException(error, origin) {
  process.emit('uncaughtExceptionMonitor', error, origin);
  return process.emit('uncaughtException', error, origin);
}

/** @type {(reason: unknown, promise: Promise<unknown>) => boolean} Whether a listener took it. */
function offerRejection(reason, promise) {
  return (
    process.emit('unhandledRejection', reason, promise) ||
    offerException(reason, 'unhandledRejection')
  );
}

/** @type {(error: any) => string} */
function describe(error) {
  const shown = inspect(error, { customInspect: false, depth: 5 });
  if (!(error instanceof Error)) return `Uncaught ${shown}`;
  if (error.code === 'ERR_UNSUPPORTED_API') return error.stack;
  const absent = error instanceof ReferenceError && ABSENT_GLOBALS.exec(error.message);
  return absent ? `${shown}\n\n${runOnNode(absent[0])}` : shown;
}

module.exports = { offerException, offerRejection, describe };

// Exceptions and rejections that the program did not catch.
'use strict';

const { runOnNode } = require('internal/errors');
const { inspect } = require('internal/inspect/index');
const { process } = require('internal/process');

/** Left undefined, so that packages which test for them take their other path. */
const ABSENT_GLOBALS =
  /^(Intl|Temporal|WebAssembly|Crypto\w*|SubtleCrypto|navigator|FormData|Headers|Request|Response|WebSocket|BroadcastChannel|\w+Stream|\w+QueuingStrategy)(?= is not defined$)/;
const ABSENT_FUNCTIONS =
  /^(process\.(availableMemory|getActiveResourcesInfo|getgroups|set\w+)|performance\.\w*ResourceTiming\w*)(?= is not a function$)/;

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
  const absent = (error instanceof ReferenceError ? ABSENT_GLOBALS : ABSENT_FUNCTIONS).exec(
    error.message,
  );
  return absent ? `${shown}\n\n${runOnNode(absent[0])}` : shown;
}

module.exports = { offerException, offerRejection, describe };

// Which of Node's own modules a name stands for.
'use strict';

const { coded } = require('internal/errors');

const PROVIDED =
  'assert async_hooks buffer console crypto diagnostics_channel events fs fs/promises module os path perf_hooks process querystring readline readline/promises stream stream/consumers stream/promises string_decoder timers timers/promises tty url util util/types v8 vm zlib'.split(
    ' ',
  );

/** @type {Record<string, () => unknown>} Parts of other modules. */
const VIEWS = {
  __proto__: null,
  'assert/strict': () => require('assert').strict,
  'path/posix': () => require('path'),
  'path/win32': () => require('path').win32,
  constants: () => ({
    ...require('os').constants.errno,
    ...require('os').constants.signals,
    ...require('fs').constants,
  }),
  sys: () => require('util'),
};

/** See missing.js. */
const MISSING =
  'child_process cluster dgram dns dns/promises domain http http2 https inspector inspector/promises net repl stream/web tls trace_events wasi worker_threads punycode'.split(
    ' ',
  );

const builtinModules = [...PROVIDED, ...Object.keys(VIEWS), ...MISSING].sort();
const made = { __proto__: null };

/** @type {(specifier: string) => string} */
const bareName = (specifier) => (specifier.startsWith('node:') ? specifier.slice(5) : specifier);

/** @type {(specifier: string) => boolean} */
const isBuiltin = (specifier) =>
  builtinModules.includes(bareName(specifier)) || specifier === 'node:test';

/** @type {(specifier: string) => any} */
function loadBuiltin(specifier) {
  const name = bareName(specifier);
  if (PROVIDED.includes(name)) return require(name);
  if (!isBuiltin(specifier))
    throw coded(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
  return (made[name] ??=
    VIEWS[name]?.() ?? require('internal/modules/missing').missingModule(name));
}

module.exports = { builtinModules, isBuiltin, loadBuiltin };

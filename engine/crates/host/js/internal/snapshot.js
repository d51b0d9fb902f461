// What happens in JavaScript as a snapshot is saved and resumed.
'use strict';

const native = require('internal/native');

/** @type {(() => void)[]} The host's own, which run at every resumption. */
const refreshers = [];
/** @type {{ beforeSaving: (() => void)[], afterResuming: (() => void)[], main?: () => void }} */
const program = { beforeSaving: [], afterResuming: [], main: undefined };
let savedAt = 0;

/** @type {(refresh: () => void) => void} */
function whenResumed(refresh) {
  refreshers.push(refresh);
}

function prepare() {
  for (const callback of program.beforeSaving.splice(0)) callback();
  require('internal/process').forget();
  savedAt = native.now();
}

/** Runs only for a program's own snapshot: the built-in one has never looked at its process. */
function resume() {
  require('internal/process').resume();
  require('internal/loop').rewindClock(savedAt - native.now());
  for (const refresh of refreshers) refresh();
  for (const callback of program.afterResuming.splice(0)) callback();
}

module.exports = { program, whenResumed, prepare, resume };

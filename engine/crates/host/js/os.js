// `node:os`.
'use strict';

const { defineMissing } = require('internal/errors');
const native = require('internal/native');
const process = require('process');

/** @type {(name: string) => () => any} */
const fact = (name) => () => native.systemFact(name);

/** @type {() => string} */
const homedir = () => process.env.HOME || native.systemFact('homedir');

/** @type {() => string} */
function tmpdir() {
  const { TMPDIR, TMP, TEMP } = process.env;
  return (TMPDIR || TMP || TEMP || '/tmp').replace(/(?<=.)\/$/, '');
}

/** @type {() => object[]} Programs count these; the details are not known. */
function cpus() {
  const times = { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 };
  return Array.from({ length: native.systemFact('parallelism') }, () => ({
    model: 'unknown',
    speed: 0,
    times: { ...times },
  }));
}

/** @type {() => object} */
function userInfo() {
  const { USER, LOGNAME, SHELL } = process.env;
  return {
    uid: process.geteuid(),
    gid: process.getegid(),
    username: USER ?? LOGNAME ?? '',
    homedir: homedir(),
    shell: SHELL ?? null,
  };
}

module.exports = {
  EOL: '\n',
  devNull: '/dev/null',
  constants: {
    signals: Object.fromEntries(native.signalNumbers()),
    errno: Object.fromEntries(native.errorNumbers()),
  },
  homedir,
  tmpdir,
  cpus,
  userInfo,
  arch: () => process.arch,
  platform: () => process.platform,
  endianness: () => 'LE',
  availableParallelism: fact('parallelism'),
};
for (const name of [
  'type',
  'release',
  'version',
  'machine',
  'hostname',
  'totalmem',
  'freemem',
  'uptime',
  'loadavg',
]) {
  module.exports[name] = fact(name);
}
defineMissing(module.exports, 'os', 'networkInterfaces getPriority setPriority');

// `node:fs`. An asynchronous call does its work at once, and reports on a later turn of the loop.
'use strict';

const { checkType, defineMissing } = require('internal/errors');
const { operations, toPath } = require('internal/fs/operations');
const { Dirent, Stats, constants } = require('internal/fs/stats');
const { defineLazy } = require('internal/lazy');
const { queueCompletion } = require('internal/loop');
const native = require('internal/native');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
const { F_OK, R_OK, W_OK, X_OK } = constants;
const fs = { Dirent, Stats, constants, F_OK, R_OK, W_OK, X_OK };

/** @type {(name: string) => (...args: unknown[]) => void} */
const withCallback =
  (name) =>
  (...args) => {
    const callback = name === 'close' && args.length === 1 ? () => {} : args.pop();
    checkType(callback, 'cb', 'function');
    try {
      const result = operations[name](...args);
      const extra = name === 'read' || name === 'write' ? [args[1]] : [];
      queueCompletion(callback, null, ...(result === undefined ? [] : [result]), ...extra);
    } catch (error) {
      // A wrong argument is the caller's mistake, and is thrown.
      if (error instanceof TypeError || error instanceof RangeError) throw error;
      queueCompletion(callback, error);
    }
  };

for (const name of Object.keys(operations)) {
  fs[name] = withCallback(name);
  fs[`${name}Sync`] = operations[name];
}
fs.realpath.native = withCallback('realpath');
fs.realpathSync.native = (path) => operations.realpath(path);

/** @type {(path: unknown) => boolean} */
fs.existsSync = function existsSync(path) {
  try {
    return native.access(toPath(path), F_OK) === undefined;
  } catch {
    return false;
  }
};

/** @type {(path: unknown, callback: (exists: boolean) => void) => void} */
fs.exists = (path, callback) => queueCompletion(callback, fs.existsSync(path));
fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const [name, count] of [
  ['read', 'bytesRead'],
  ['write', 'bytesWritten'],
]) {
  fs[name][PROMISIFIED] = (...args) =>
    new Promise((resolve, reject) => {
      fs[name](...args, (error, bytes, buffer) =>
        error ? reject(error) : resolve({ [count]: bytes, buffer }),
      );
    });
}

defineLazy(fs, 'promises', () => require('fs/promises'));
defineLazy(fs, 'Dir', () => require('internal/fs/trees').Dir);
for (const name of ['ReadStream', 'WriteStream']) {
  defineLazy(fs, name, () => require('internal/fs/streams')[name]);
  fs[`create${name}`] = (path, options) => new fs[name](path, options);
}
const MISSING = 'chown fchown lchown fchmod futimes lutimes glob readv writev statfs';
defineMissing(fs, 'fs', `${MISSING} ${MISSING.replace(/\w+/g, '$&Sync')}`);
defineMissing(fs, 'fs', 'openAsBlob watch watchFile unwatchFile');

module.exports = fs;

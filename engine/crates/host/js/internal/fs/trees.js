// File operations on whole folders: `opendir` and `cp`.
'use strict';

const { coded, unsupported } = require('internal/errors');
const { operations, toPath } = require('internal/fs/operations');
const { queueCompletion } = require('internal/loop');
const { dirname, join, resolve } = require('path');

/** @type {(action: () => unknown, callback?: Function) => Promise<unknown> | undefined} */
function report(action, callback) {
  const outcome = new Promise(queueCompletion).then(action);
  if (!callback) return outcome;
  outcome.then(
    (value) => queueCompletion(callback, null, value),
    (error) => queueCompletion(callback, error),
  );
}

class Dir {
  /** @type {import('./stats').Dirent[] | undefined} */
  #entries;

  /** @param {string} path @param {{ recursive?: boolean }} [options] */
  constructor(path, options) {
    this.path = toPath(path);
    this.#entries = operations.readdir(path, { ...options, withFileTypes: true });
  }

  /** @type {() => import('./stats').Dirent | null} */
  readSync() {
    if (!this.#entries) throw coded(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries.shift() ?? null;
  }

  closeSync() {
    this.readSync();
    this.#entries = undefined;
  }

  /** @type {(callback?: Function) => Promise<unknown> | undefined} */
  read(callback) {
    return report(() => this.readSync(), callback);
  }

  /** @type {(callback?: Function) => Promise<unknown> | undefined} */
  close(callback) {
    return report(() => this.closeSync(), callback);
  }

  /** @type {() => AsyncGenerator<import('./stats').Dirent>} */
  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.readSync());) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }
}

/** @type {(from: string, to: string, options: Record<string, any>) => void} */
function copyEntry(from, to, options) {
  const isWanted = options.filter ? options.filter(from, to) : true;
  if (typeof isWanted?.then === 'function') throw unsupported('An asynchronous filter of fs.cp');
  if (!isWanted) return;
  const stats = operations[options.dereference ? 'stat' : 'lstat'](from);
  if (stats.isDirectory()) {
    if (!options.recursive)
      throw coded(
        Error,
        'ERR_FS_EISDIR',
        `Recursive option not enabled, cannot copy a directory: ${from}`,
      );
    const isNew = operations.mkdir(to, { recursive: true }) !== undefined;
    for (const name of operations.readdir(from))
      copyEntry(join(from, name), join(to, name), options);
    if (isNew) operations.chmod(to, stats.mode & 0o7777);
    return;
  }
  const existing = operations[options.dereference ? 'stat' : 'lstat'](to, {
    throwIfNoEntry: false,
  });
  if (existing?.ino === stats.ino && existing.dev === stats.dev)
    throw coded(Error, 'ERR_FS_CP_EINVAL', `src and dest cannot be the same: ${to}`);
  if (existing && options.force === false) {
    if (options.errorOnExist)
      throw coded(Error, 'ERR_FS_CP_EEXIST', `Target already exists: ${to}`);
    return;
  }
  if (existing) operations.unlink(to);
  else operations.mkdir(dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) {
    const target = operations.readlink(from);
    return operations.symlink(
      options.verbatimSymlinks ? target : resolve(dirname(from), target),
      to,
    );
  }
  operations.copyFile(from, to, options.mode);
  if (options.preserveTimestamps) operations.utimes(to, stats.atime, stats.mtime);
}

/** @type {(from: unknown, to: unknown, options?: object) => void} */
function cp(from, to, options) {
  [from, to] = [toPath(from, 'src'), toPath(to, 'dest')];
  if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`))
    throw coded(Error, 'ERR_FS_CP_EINVAL', `Cannot copy ${from} into itself: ${to}`);
  copyEntry(from, to, options ?? {});
}

module.exports = { Dir, cp };

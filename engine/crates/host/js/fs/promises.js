// `node:fs/promises`.
'use strict';

const { defineMissing } = require('internal/errors');
const { operations } = require('internal/fs/operations');
const { constants } = require('internal/fs/stats');
const { queueCompletion } = require('internal/loop');

/** @type {<T>(action: () => T) => Promise<T>} Acts now, and settles on a later turn of the loop. */
function later(action) {
  return new Promise((resolve, reject) => {
    try {
      queueCompletion(resolve, action());
    } catch (error) {
      queueCompletion(reject, error);
    }
  });
}

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  /** @type {(buffer?: any, ...rest: unknown[]) => Promise<{ bytesRead: number, buffer: ArrayBufferView }>} */
  read(buffer, ...rest) {
    if (!ArrayBuffer.isView(buffer))
      [buffer, rest] = [buffer?.buffer ?? require('buffer').Buffer.alloc(16384), [buffer]];
    return later(() => ({
      __proto__: null,
      bytesRead: operations.read(this.fd, buffer, ...rest),
      buffer,
    }));
  }

  /** @type {(buffer: any, ...rest: unknown[]) => Promise<{ bytesWritten: number, buffer: unknown }>} */
  write(buffer, ...rest) {
    return later(() => ({
      __proto__: null,
      bytesWritten: operations.write(this.fd, buffer, ...rest),
      buffer,
    }));
  }

  /** @type {() => Promise<void>} */
  close() {
    const { fd } = this;
    this.fd = -1;
    return later(() => (fd < 0 ? undefined : operations.close(fd)));
  }

  /** @type {() => Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}

const ON_HANDLE = {
  readFile: 'readFile',
  writeFile: 'writeFile',
  appendFile: 'appendFile',
  stat: 'fstat',
  truncate: 'ftruncate',
  sync: 'fsync',
  datasync: 'fsync',
};
for (const [method, operation] of Object.entries(ON_HANDLE)) {
  FileHandle.prototype[method] = function (...args) {
    return later(() => operations[operation](this.fd, ...args));
  };
}
defineMissing(
  FileHandle.prototype,
  'FileHandle',
  'createReadStream createWriteStream readLines readv writev',
);

const promises = {
  constants,
  /** @type {(...args: unknown[]) => Promise<FileHandle>} */
  open: (...args) => later(() => new FileHandle(operations.open(...args))),
};
for (const name of Object.keys(operations)) {
  const takesDescriptor = /^(f|close$|read$|write$)/.test(name);
  if (!takesDescriptor) promises[name] ??= (...args) => later(() => operations[name](...args));
}
defineMissing(promises, 'fs.promises', 'chown lchown lutimes glob statfs watch');

module.exports = promises;

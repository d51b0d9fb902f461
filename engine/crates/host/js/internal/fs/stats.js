// What `stat` and `readdir` say of a file.
'use strict';

const TYPES = {
  File: 0o100000,
  Directory: 0o40000,
  SymbolicLink: 0o120000,
  BlockDevice: 0o60000,
  CharacterDevice: 0o20000,
  FIFO: 0o10000,
  Socket: 0o140000,
};
const TYPE_MASK = 0o170000;
/** In the order in which the natives give them. */
const FIELDS = [
  'dev',
  'mode',
  'nlink',
  'uid',
  'gid',
  'rdev',
  'blksize',
  'ino',
  'size',
  'blocks',
  'atimeMs',
  'mtimeMs',
  'ctimeMs',
  'birthtimeMs',
];

class Stats {
  /** @param {number[]} numbers @param {boolean} [bigint] */
  constructor(numbers, bigint) {
    for (let index = 0; index < FIELDS.length; index++) {
      this[FIELDS[index]] = bigint ? BigInt(Math.trunc(numbers[index])) : numbers[index];
    }
    for (let index = FIELDS.indexOf('atimeMs'); bigint && index < FIELDS.length; index++)
      this[FIELDS[index].replace('Ms', 'Ns')] = BigInt(Math.round(numbers[index] * 1e3)) * 1000n;
    for (const time of ['atime', 'mtime', 'ctime', 'birthtime'])
      this[time] = new Date(Math.round(Number(this[`${time}Ms`])));
  }
}

const MODE = Symbol('type');

class Dirent {
  /** @param {string} name @param {number} mode @param {string} parentPath */
  constructor(name, mode, parentPath) {
    Object.assign(this, { name, parentPath, path: parentPath, [MODE]: mode });
  }
}

for (const [name, type] of Object.entries(TYPES)) {
  Stats.prototype[`is${name}`] = function () {
    return (Number(this.mode) & TYPE_MASK) === type;
  };
  Dirent.prototype[`is${name}`] = function () {
    return this[MODE] === type;
  };
}

const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  COPYFILE_EXCL: 1,
  S_IFMT: TYPE_MASK,
  S_IFREG: TYPES.File,
  S_IFDIR: TYPES.Directory,
  S_IFLNK: TYPES.SymbolicLink,
  S_IFBLK: TYPES.BlockDevice,
  S_IFCHR: TYPES.CharacterDevice,
  S_IFIFO: TYPES.FIFO,
  S_IFSOCK: TYPES.Socket,
  ...Object.fromEntries(require('internal/native').openFlags()),
};

module.exports = { Stats, Dirent, constants };

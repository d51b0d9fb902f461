// File operations, each done at once. fs.js and fs/promises.js give them their three forms.
'use strict';

const {
  checked,
  checkInteger,
  checkType,
  coded,
  invalidType,
  invalidValue,
} = require('internal/errors');
const { Dirent, Stats, constants } = require('internal/fs/stats');
const native = require('internal/native');

/** @typedef {string | Uint8Array | URL} PathLike */

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL } = constants;

/** @type {(...args: unknown[]) => Buffer} */
const bufferFrom = (...args) => require('buffer').Buffer.from(...args);

/** @type {(path: any, name?: string) => string} */
function toPath(path, name = 'path') {
  if (path instanceof Uint8Array) path = bufferFrom(path).toString();
  else if (path?.href && path.protocol) path = require('internal/url').fileURLToPath(path);
  if (typeof path !== 'string')
    throw invalidType(name, 'of type string or an instance of Buffer or URL', path);
  if (path.includes('\0'))
    throw invalidValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  return path;
}

/** @type {(fd: any) => number} */
function toFd(fd) {
  checkInteger(fd, 'fd', 0, 2 ** 31 - 1);
  return fd;
}

/** @type {(flags: string | number) => number} */
function toFlags(flags) {
  if (typeof flags === 'number') return flags;
  if (!/^(rs?|wx?|xw|a[xs]?|xa)\+?$/.test(flags)) throw invalidValue('flags', flags);
  const has = (letter, bits) => (flags.includes(letter) ? bits : 0);
  const access = has('+', O_RDWR) || (flags[0] === 'r' ? O_RDONLY : O_WRONLY);
  return access | has('w', O_CREAT | O_TRUNC) | has('a', O_CREAT | O_APPEND) | has('x', O_EXCL);
}

/** @type {(mode: string | number) => number} */
const toMode = (mode) => (typeof mode === 'string' ? parseInt(mode, 8) : mode);

/** @type {(options: any) => Record<string, any>} A string is an encoding. */
const toOptions = (options) =>
  typeof options === 'string' ? { encoding: options } : (options ?? {});

/** @type {(position: unknown) => number | undefined} */
const toPosition = (position) => (position != null && position >= 0 ? Number(position) : undefined);

/** @type {(view: any, offset: number, length?: number) => Uint8Array} */
function toBytes(view, offset, length) {
  if (!ArrayBuffer.isView(view))
    throw invalidType('buffer', 'an instance of Buffer, TypedArray, or DataView', view);
  checkInteger(offset, 'offset', 0, view.byteLength);
  length ??= view.byteLength - offset;
  checkInteger(length, 'length', 0, view.byteLength - offset);
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

/** @type {(syscall: string, path: PathLike, ...rest: unknown[]) => any} Calls the native of that name. */
function onPath(syscall, path, ...rest) {
  path = toPath(path);
  return checked(native[syscall](path, ...rest), syscall, path);
}

/** @type {(syscall: string, from: PathLike, to: PathLike, ...rest: unknown[]) => void} */
function onTwoPaths(syscall, from, to, ...rest) {
  [from, to] = [toPath(from, 'src'), toPath(to, 'dest')];
  checked(native[syscall](from, to, ...rest), syscall, from, to);
}

/** @type {<T>(file: PathLike | number, flags: string, mode: number | undefined, use: (fd: number) => T) => T} */
function withFile(file, flags, mode, use) {
  if (typeof file === 'number' || typeof file?.fd === 'number') return use(toFd(file.fd ?? file));
  const fd = operations.open(file, flags, mode);
  try {
    return use(fd);
  } finally {
    native.close(fd);
  }
}

/** @type {(syscall: string) => (path: PathLike, options?: { bigint?: boolean, throwIfNoEntry?: boolean }) => Stats | undefined} */
const statWith = (syscall) => (path, options) => {
  path = toPath(path);
  const numbers = native[syscall](path);
  const isMissing =
    typeof numbers === 'number' && /^(ENOENT|ENOTDIR)$/.test(native.describeErrno(numbers)[0]);
  if (isMissing && options?.throwIfNoEntry === false) return undefined;
  return new Stats(checked(numbers, syscall, path), options?.bigint);
};

/** @type {(path: string, mode: number) => string | undefined} The first folder that it made. */
function makeFolders(path, mode) {
  if (operations.stat(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const { dirname, resolve } = require('path');
  const first =
    native.access(dirname(path), constants.F_OK) < 0 && dirname(path) !== path
      ? makeFolders(dirname(path), mode)
      : undefined;
  const result = native.mkdir(path, mode);
  // Another process may have made it meanwhile.
  if (result < 0 && !operations.stat(path, { throwIfNoEntry: false })?.isDirectory())
    checked(result, 'mkdir', path);
  return first ?? resolve(path);
}

/** @type {(time: Date | number | string) => number} */
const toSeconds = (time) => (time instanceof Date ? time.getTime() / 1000 : Number(time));

const operations = {
  /** @type {(path: PathLike, flags?: string | number, mode?: number | string) => number} */
  open: (path, flags, mode) => onPath('open', path, toFlags(flags ?? 'r'), toMode(mode ?? 0o666)),
  /** @type {(fd: number) => void} */
  close: (fd) => checked(native.close(toFd(fd)), 'close'),
  /** @type {(fd: number) => void} */
  fsync: (fd) => checked(native.fsync(toFd(fd)), 'fsync'),
  /** @type {(fd: number, length?: number) => void} */
  ftruncate: (fd, length = 0) => checked(native.ftruncate(toFd(fd), length), 'ftruncate'),
  /** @type {(path: PathLike, length?: number) => void} */
  truncate: (path, length) =>
    withFile(path, 'r+', undefined, (fd) => operations.ftruncate(fd, length)),

  /** @type {(fd: number, view: ArrayBufferView, offset?: number | object, length?: number, position?: number) => number} */
  read(fd, view, offset, length, position) {
    if (offset !== null && typeof offset === 'object') ({ offset, length, position } = offset);
    return checked(
      native.read(toFd(fd), toBytes(view, offset ?? 0, length), toPosition(position)),
      'read',
    );
  },

  /** @type {(fd: number, data: string | ArrayBufferView, ...rest: any[]) => number} */
  write(fd, data, offset, length, position) {
    if (typeof data === 'string')
      [data, position] = [length && length !== 'utf8' ? bufferFrom(data, length) : data, offset];
    else {
      if (offset !== null && typeof offset === 'object') ({ offset, length, position } = offset);
      data = toBytes(data, offset ?? 0, length);
    }
    return checked(native.write(toFd(fd), data, toPosition(position)), 'write');
  },

  /** @type {(file: PathLike | number, options?: string | object) => Buffer | string} */
  readFile(file, options) {
    const { encoding, flag = 'r' } = toOptions(options);
    const number = encoding
      ? require('internal/buffer/encodings').encodingNumber(encoding)
      : undefined;
    const contents = withFile(file, flag, undefined, (fd) =>
      checked(native.readToEnd(fd, number), 'read'),
    );
    return encoding ? contents : bufferFrom(contents);
  },

  /** @type {(file: PathLike | number, data: string | ArrayBufferView, options?: string | object) => void} */
  writeFile(file, data, options) {
    const { encoding, flag = 'w', mode } = toOptions(options);
    if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
      throw invalidType(
        'data',
        'of type string or an instance of Buffer, TypedArray, or DataView',
        data,
      );
    }
    if (typeof data === 'string' && encoding) data = bufferFrom(data, encoding);
    withFile(file, flag, mode, (fd) => operations.write(fd, data));
  },

  /** @type {(file: PathLike | number, data: string | ArrayBufferView, options?: string | object) => void} */
  appendFile: (file, data, options) =>
    operations.writeFile(file, data, { flag: 'a', ...toOptions(options) }),

  stat: statWith('stat'),
  lstat: statWith('lstat'),
  /** @type {(fd: number, options?: { bigint?: boolean }) => Stats} */
  fstat: (fd, options) => new Stats(checked(native.fstat(toFd(fd)), 'fstat'), options?.bigint),
  /** @type {(path: PathLike, mode?: number) => void} */
  access: (path, mode) => onPath('access', path, mode ?? constants.F_OK),
  /** @type {(path: PathLike, mode: number | string) => void} */
  chmod: (path, mode) => onPath('chmod', path, toMode(mode)),
  /** @type {(path: PathLike, accessed: Date | number, modified: Date | number) => void} */
  utimes: (path, accessed, modified) =>
    onPath('utime', path, toSeconds(accessed), toSeconds(modified)),
  /** @type {(path: PathLike) => string} */
  realpath: (path) => onPath('realpath', path || '.'),
  /** @type {(path: PathLike) => string} */
  readlink: (path) => onPath('readlink', path),
  /** @type {(path: PathLike) => void} */
  unlink: (path) => onPath('unlink', path),
  /** @type {(from: PathLike, to: PathLike) => void} */
  rename: (from, to) => onTwoPaths('rename', from, to),
  /** @type {(target: PathLike, path: PathLike) => void} */
  link: (target, path) => onTwoPaths('link', target, path),
  /** @type {(target: PathLike, path: PathLike) => void} */
  symlink: (target, path) => onTwoPaths('symlink', target, path),
  /** @type {(from: PathLike, to: PathLike, mode?: number) => void} */
  copyFile: (from, to, mode) =>
    onTwoPaths('copyfile', from, to, (mode & constants.COPYFILE_EXCL) !== 0),

  /** @type {(path: PathLike, options?: { withFileTypes?: boolean, recursive?: boolean }) => (string | Dirent)[]} */
  readdir(path, options) {
    const { join } = require('path');
    const root = toPath(path);
    const { encoding = 'utf8' } = toOptions(options);
    const present = (name) =>
      encoding === 'buffer'
        ? bufferFrom(name)
        : encoding === 'utf8'
          ? name
          : bufferFrom(name).toString(encoding ?? 'utf8');
    const found = [];
    const folders = [''];
    for (const folder of folders) {
      const parent = folder ? join(root, folder) : root;
      for (const [name, mode] of onPath('scandir', parent)) {
        const relative = folder ? `${folder}/${name}` : name;
        found.push(
          options?.withFileTypes ? new Dirent(present(name), mode, parent) : present(relative),
        );
        if (options?.recursive && mode === constants.S_IFDIR) folders.push(relative);
      }
    }
    return found;
  },

  /** @type {(path: PathLike, options?: number | { recursive?: boolean, mode?: number }) => string | undefined} */
  mkdir(path, options) {
    const mode = toMode((typeof options === 'object' ? options?.mode : options) ?? 0o777);
    return options?.recursive ? makeFolders(toPath(path), mode) : onPath('mkdir', path, mode);
  },

  /** @type {(path: PathLike, options?: object) => import('./trees').Dir} */
  opendir: (path, options) => new (require('internal/fs/trees').Dir)(path, options),
  /** @type {(from: PathLike, to: PathLike, options?: object) => void} */
  cp: (from, to, options) => require('internal/fs/trees').cp(from, to, options),

  /** @type {(prefix: string) => string} */
  mkdtemp(prefix) {
    checkType(prefix, 'prefix', 'string');
    return checked(native.mkdtemp(prefix), 'mkdtemp', `${prefix}XXXXXX`);
  },

  /** @type {(path: PathLike, options?: { recursive?: boolean }) => void} */
  rmdir: (path, options) =>
    options?.recursive ? operations.rm(path, options) : onPath('rmdir', path),

  /** @type {(path: PathLike, options?: { recursive?: boolean, force?: boolean }) => void} */
  rm(path, options) {
    path = toPath(path);
    const stats = operations.lstat(path, { throwIfNoEntry: !options?.force });
    if (!stats) return;
    if (!stats.isDirectory()) return operations.unlink(path);
    if (!options?.recursive)
      throw coded(
        Error,
        'ERR_FS_EISDIR',
        `Path is a directory: rm returned EISDIR (is a directory) ${path}`,
      );
    for (const name of operations.readdir(path)) operations.rm(`${path}/${name}`, options);
    operations.rmdir(path);
  },
};
operations.fdatasync = operations.fsync;

module.exports = { operations, toOptions, toPath };

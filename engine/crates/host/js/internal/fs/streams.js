// `fs.ReadStream` and `fs.WriteStream`. Packages inherit from them with `call`.
'use strict';

const { Buffer } = require('buffer');
const fs = require('fs');
const { toOptions } = require('internal/fs/operations');
const { inherit } = require('internal/streams/lifecycle');
const { Readable, Writable } = require('stream');

/** @typedef {import('../streams/lifecycle').Done} Done */

/** @type {(stream: object, path: unknown, options: Record<string, any>, flags: string) => object} The base's options. */
function describeFile(stream, path, options, flags) {
  stream.fd = options.fd?.fd ?? options.fd ?? null;
  if (stream.fd === null) stream.path = path;
  stream.flags = options.flags ?? flags;
  stream.mode = options.mode ?? 0o666;
  stream.start = stream.pos = options.start;
  return { ...options, autoDestroy: options.autoClose ?? true };
}

/** @constructor @param {unknown} path @param {string | object} [options] */
function ReadStream(path, options) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, options);
  options = toOptions(options);
  this.end = options.end ?? Infinity;
  this.bytesRead = 0;
  Readable.call(this, describeFile(this, path, options, 'r'));
}
inherit(ReadStream, Readable);

/** @type {(size: number) => void} */
ReadStream.prototype._read = function (size) {
  const buffer = Buffer.allocUnsafe(
    Math.max(Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead)), 0),
  );
  fs.read(this.fd, buffer, 0, buffer.length, this.pos, (error, count) => {
    if (error) return void this.destroy(error);
    this.bytesRead += count;
    if (this.pos !== undefined) this.pos += count;
    this.push(count > 0 ? buffer.subarray(0, count) : null);
  });
};

/** @constructor @param {unknown} path @param {string | object} [options] */
function WriteStream(path, options) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, options);
  options = toOptions(options);
  this.bytesWritten = 0;
  Writable.call(this, describeFile(this, path, options, 'w'));
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}
inherit(WriteStream, Writable);

/** @type {(requests: { chunk: Buffer }[], done: Done) => void} */
WriteStream.prototype._writev = function (requests, done) {
  const bytes = Buffer.concat(requests.map(({ chunk }) => chunk));
  fs.write(this.fd, bytes, 0, bytes.length, this.pos, (error, count = 0) => {
    this.bytesWritten += count;
    if (this.pos !== undefined) this.pos += count;
    done(error);
  });
};

const common = {
  /** @type {(done: Done) => void} */
  _construct(done) {
    if (this.fd !== null) return done();
    fs.open(this.path, this.flags, this.mode, (error, fd) => {
      if (error) return done(error);
      this.fd = fd;
      done();
      this.emit('open', fd);
      this.emit('ready');
    });
  },

  /** @type {(error: Error | null, done: Done) => void} */
  _destroy(error, done) {
    if (this.fd === null) return done(error);
    fs.close(this.fd, (failure) => done(error ?? failure));
    this.fd = null;
  },

  /** @type {(callback?: Done) => void} */
  close(callback) {
    if (callback) require('stream').finished(this, callback);
    if (this instanceof WriteStream) this.end(() => this.destroy());
    else this.destroy();
  },

  /** @type {boolean} */
  get pending() {
    return this.fd === null;
  },
};
for (const { prototype } of [ReadStream, WriteStream])
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(common));

module.exports = { ReadStream, WriteStream };

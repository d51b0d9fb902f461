// `node:zlib`: deflate and gzip. The stream types are not classes, because packages inherit from
// them with `call`. Image and archive readers also drive `_handle` and `_processChunk` themselves.
'use strict';

const { Buffer, kMaxLength } = require('buffer');
const { checkInteger, checkType, coded, invalidType, unsupported } = require('internal/errors');
const { queueCompletion } = require('internal/loop');
const native = require('internal/native');
const { inherit } = require('internal/streams/lifecycle');
const { Transform } = require('stream');

const codes = {
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_NEED_DICT: 2,
  Z_ERRNO: -1,
  Z_STREAM_ERROR: -2,
  Z_DATA_ERROR: -3,
  Z_MEM_ERROR: -4,
  Z_BUF_ERROR: -5,
  Z_VERSION_ERROR: -6,
};
const constants = Object.freeze({
  ...codes,
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_BLOCK: 5,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0,
  Z_FILTERED: 1,
  Z_HUFFMAN_ONLY: 2,
  Z_RLE: 3,
  Z_FIXED: 4,
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,
});
for (const [name, number] of Object.entries(codes)) codes[number] = name;
const { Z_BUF_ERROR, Z_FINISH, Z_FULL_FLUSH, Z_NO_FLUSH, Z_STREAM_END } = constants;

/** Each format: whether it compresses, and how zlib's `windowBits` asks for its header. */
const FORMATS = {
  Deflate: [true, (bits) => bits],
  DeflateRaw: [true, (bits) => -bits],
  Gzip: [true, (bits) => bits + 16],
  Inflate: [false, (bits) => bits],
  InflateRaw: [false, (bits) => -bits],
  Gunzip: [false, (bits) => bits + 16],
  Unzip: [false, (bits) => bits + 32],
};
const GZIP_FIRST_BYTE = 0x1f;
/** On an empty chunk, the kind of flush that it stands for. */
const FLUSH = Symbol('flush');

/** @type {(options: object, name: string, fallback: number, least: number, most: number) => number} */
function setting(options, name, fallback, least, most) {
  const value = options[name] ?? fallback;
  checkInteger(value, `options.${name}`, least, most);
  return value;
}

/** One compression or decompression. */
class Handle {
  #format;
  #options;
  #room;
  #codec;
  #isGzip;
  #hasEnded;

  /** @param {string} format @param {object} options @param {Uint32Array} room */
  constructor(format, options, room) {
    if (options.dictionary) throw unsupported('The dictionary option of zlib');
    [this.#format, this.#options, this.#room] = [format, options, room];
    this.reset();
  }

  reset() {
    const [compresses, withHeader] = FORMATS[this.#format];
    const options = this.#options;
    const bits = options.windowBits ? setting(options, 'windowBits', 15, 8, 15) : 15;
    this.#hasEnded = false;
    this.#isGzip = /^(Gunzip|Unzip)$/.test(this.#format) ? undefined : false;
    this.#codec = compresses
      ? native.startDeflate(
          withHeader(Math.max(bits, 9)),
          setting(options, 'level', -1, -1, 9),
          setting(options, 'memLevel', 8, 1, 9),
          setting(options, 'strategy', 0, 0, 4),
        )
      : native.startInflate(withHeader(bits));
  }

  /**
   * Works until the input is used up or the output is full, and notes what is left of each.
   * @type {(flush: number, input: Buffer, from: number, length: number, output: Buffer, to: number, room: number) => void}
   */
  writeSync(flush, input, from, length, output, to, room) {
    [input, output] = [input.subarray(from, from + length), output.subarray(to, to + room)];
    while (output.length > 0) {
      // A gzip file may be several, one after another.
      if (this.#hasEnded && this.#isGzip && input[0] === GZIP_FIRST_BYTE) this.reset();
      if (this.#hasEnded) break;
      if (input.length > 0) this.#isGzip ??= input[0] === GZIP_FIRST_BYTE;
      const [status, read, written, message] = native.stepCodec(this.#codec, flush, input, output);
      [input, output] = [input.subarray(read), output.subarray(written)];
      if (message) throw zlibError(status, message);
      this.#hasEnded = status === Z_STREAM_END;
      if (this.#hasEnded || output.length === 0 || (input.length > 0 && read + written > 0))
        continue;
      if (flush === Z_FINISH) throw zlibError(Z_BUF_ERROR, 'unexpected end of file');
      break;
    }
    this.#room[0] = output.length;
    this.#room[1] = input.length;
  }

  close() {
    this.#codec = undefined;
    this.#hasEnded = true;
    this.#isGzip = false;
  }
}

/** @type {(errno: number, message: string) => Error} */
const zlibError = (errno, message) =>
  Object.assign(new Error(message), { errno, code: codes[errno] });

/** @constructor @param {string} format @param {Record<string, any>} [options] */
function Zlib(format, options) {
  options ??= {};
  Transform.call(this, { highWaterMark: options.highWaterMark, signal: options.signal });
  this.bytesWritten = 0;
  this._writeState = new Uint32Array(2);
  this._handle = new Handle(format, options, this._writeState);
  this._chunkSize = setting(
    options,
    'chunkSize',
    constants.Z_DEFAULT_CHUNK,
    constants.Z_MIN_CHUNK,
    kMaxLength,
  );
  this._outBuffer = Buffer.allocUnsafe(this._chunkSize);
  this._outOffset = 0;
  this._defaultFlushFlag = setting(options, 'flush', Z_NO_FLUSH, 0, 5);
  this._finishFlushFlag = setting(options, 'finishFlush', Z_FINISH, 0, 5);
  this._maxOutputLength = setting(options, 'maxOutputLength', kMaxLength, 1, kMaxLength);
}
inherit(Zlib, Transform);

/** @type {(stream: Zlib, input: Buffer, flush: number) => Generator<Buffer>} */
function* outputOf(stream, input, flush) {
  let [room, unread] = [0, input.length];
  while (room === 0) {
    const { _outBuffer: output, _outOffset: start } = stream;
    stream._handle.writeSync(
      flush,
      input,
      input.length - unread,
      unread,
      output,
      start,
      output.length - start,
    );
    stream.bytesWritten += unread - stream._writeState[1];
    [room, unread] = stream._writeState;
    stream._outOffset = room === 0 ? 0 : output.length - room;
    if (room === 0) stream._outBuffer = Buffer.allocUnsafe(stream._chunkSize);
    if (output.length - room > start) yield output.subarray(start, output.length - room);
  }
}

/** @type {(stream: Zlib, pieces: Iterator<Buffer>, done: Function) => void} Waits for a slow reader. */
function pushAll(stream, pieces, done) {
  while (!stream.destroyed) {
    let next;
    try {
      next = pieces.next();
    } catch (error) {
      return done(error);
    }
    if (next.done) break;
    if (!stream.push(next.value))
      return void (stream._continue = () => pushAll(stream, pieces, done));
  }
  done();
}

Object.assign(Zlib.prototype, {
  /** @type {(chunk: Buffer, encoding: string, done: Function) => void} */
  _transform(chunk, encoding, done) {
    queueCompletion(
      pushAll,
      this,
      outputOf(this, chunk, chunk[FLUSH] ?? this._defaultFlushFlag),
      done,
    );
  },

  /** @type {(done: Function) => void} */
  _flush(done) {
    queueCompletion(pushAll, this, outputOf(this, Buffer.alloc(0), this._finishFlushFlag), done);
  },

  _read() {
    if (this._continue) queueCompletion(this._continue);
    this._continue = undefined;
    Transform.prototype._read.call(this);
  },

  /** @type {(input: Buffer, flush: number) => Buffer} */
  _processChunk(input, flush) {
    const pieces = [];
    let length = 0;
    for (const piece of outputOf(this, input, flush)) {
      length += piece.length;
      if (length > this._maxOutputLength)
        throw coded(
          RangeError,
          'ERR_BUFFER_TOO_LARGE',
          `Cannot create a Buffer larger than ${this._maxOutputLength} bytes`,
        );
      pieces.push(piece);
    }
    return Buffer.concat(pieces, length);
  },

  /** @type {(kind?: number | Function, callback?: Function) => void} */
  flush(kind = Z_FULL_FLUSH, callback) {
    if (typeof kind === 'function') [kind, callback] = [Z_FULL_FLUSH, kind];
    if (!this.writableEnded)
      this.write(Object.assign(Buffer.alloc(0), { [FLUSH]: kind }), callback);
    else if (callback) require('stream').finished(this, () => callback());
  },

  reset() {
    this._handle.reset();
  },

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (callback) require('stream').finished(this, callback);
    this.destroy();
  },

  params() {
    throw unsupported("A zlib stream's params");
  },
});

/** @type {(data: string | ArrayBuffer | ArrayBufferView) => Buffer} */
function toBuffer(data) {
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  if (typeof data === 'string' || native.kindOf(data).endsWith('ArrayBuffer'))
    return Buffer.from(data);
  throw invalidType(
    'buffer',
    'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer',
    data,
  );
}

const zlib = { ...constants, constants, codes };
for (const format of Object.keys(FORMATS)) {
  const Codec = function (options) {
    if (!(this instanceof Codec)) return new Codec(options);
    Zlib.call(this, format, options);
  };
  inherit(Object.defineProperty(Codec, 'name', { value: format }), Zlib);
  const whole = (data, options) => {
    const engine = new Codec(options);
    const buffer = engine._processChunk(toBuffer(data), engine._finishFlushFlag);
    return options?.info ? { buffer, engine } : buffer;
  };
  const verb = format[0].toLowerCase() + format.slice(1);
  zlib[format] = Codec;
  zlib[`create${format}`] = (options) => new Codec(options);
  zlib[`${verb}Sync`] = whole;
  zlib[verb] = (data, options, callback) => {
    if (typeof options === 'function') [options, callback] = [undefined, options];
    checkType(callback, 'callback', 'function');
    const input = toBuffer(data);
    try {
      queueCompletion(callback, null, whole(input, options));
    } catch (error) {
      queueCompletion(callback, error);
    }
  };
}

/** @type {(data: string | ArrayBufferView, start?: number) => number} */
zlib.crc32 = (data, start = 0) => native.crc32(toBuffer(data), start);

module.exports = require('internal/modules/missing').addMissing(zlib, 'zlib');

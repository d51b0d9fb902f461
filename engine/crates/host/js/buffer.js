// `node:buffer`.
'use strict';

const { ENCODINGS, encodingNumber, findEncoding } = require('internal/buffer/encodings');
const {
  checkInteger,
  checkType,
  coded,
  defineMissing,
  invalidType,
  invalidValue,
  outOfRange,
} = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const native = require('internal/native');

const MAX_LENGTH = 2 ** 32 - 1;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const LATIN1 = findEncoding('latin1');
const BASE64 = findEncoding('base64');
const { fill, subarray } = Uint8Array.prototype;

/** What instances are made by. `Buffer` itself can be called without `new`, so it is no class. */
class Bytes extends Uint8Array {}

/** @type {(value: any, encodingOrOffset?: any, length?: number) => Buffer} */
function Buffer(value, encodingOrOffset, length) {
  return typeof value === 'number'
    ? Buffer.alloc(value)
    : Buffer.from(value, encodingOrOffset, length);
}
Buffer.prototype = Object.defineProperty(Bytes.prototype, 'constructor', { value: Buffer });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

/** @type {(value: unknown) => boolean} */
const isArrayBuffer = (value) => native.kindOf(value).endsWith('ArrayBuffer');

/** @type {(value: unknown, name: string) => void} */
function checkBytes(value, name) {
  if (!(value instanceof Uint8Array))
    throw invalidType(name, 'an instance of Buffer or Uint8Array', value);
}

/** @type {(size: number) => Buffer} */
function allocate(size) {
  checkType(size, 'size', 'number');
  if (!(size >= 0 && size <= MAX_LENGTH))
    throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Bytes(size);
}

/** @type {(value: any, encoding?: string) => Uint8Array} What to search for, or fill with. */
function patternOf(value, encoding) {
  if (typeof value === 'string') return Buffer.from(value, encoding);
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : Uint8Array.of(value);
}

/** @type {(bytes: Buffer, value: any, from: any, encoding: string | undefined, backwards: boolean) => number} */
function search(bytes, value, from, encoding, backwards) {
  if (typeof from === 'string') [from, encoding] = [undefined, from];
  if (typeof value !== 'string' && typeof value !== 'number' && !(value instanceof Uint8Array)) {
    throw invalidType(
      'value',
      'one of type number or string or an instance of Buffer or Uint8Array',
      value,
    );
  }
  const pattern = typeof value === 'string' ? Buffer.from(value, encoding) : value;
  from = Math.trunc(from);
  if (Number.isNaN(from)) from = backwards ? bytes.length : 0;
  if (from < 0) from += bytes.length;
  if (!backwards) return native.findBytes(pattern, false, bytes, from);
  return from < 0 ? -1 : native.findBytes(pattern, true, bytes, 0, from + (pattern.length ?? 1));
}

/** @type {(size: number) => () => Buffer} */
const swapper = (size) =>
  function swap() {
    if (this.length % size !== 0)
      throw coded(
        RangeError,
        'ERR_INVALID_BUFFER_SIZE',
        `Buffer size must be a multiple of ${size * 8}-bits`,
      );
    for (let first = 0; first < this.length; first += size) {
      for (let low = first, high = first + size - 1; low < high; low++, high--)
        [this[low], this[high]] = [this[high], this[low]];
    }
    return this;
  };

Object.assign(Buffer, {
  poolSize: 8192,
  allocUnsafe: allocate,
  allocUnsafeSlow: allocate,

  /** @type {(size: number, value?: unknown, encoding?: string) => Buffer} */
  alloc: (size, value, encoding) => (value ? allocate(size).fill(value, encoding) : allocate(size)),

  /** @type {(value: any, encodingOrOffset?: any, length?: number) => Buffer} */
  from(value, encodingOrOffset, length) {
    if (typeof value === 'string') {
      return new Bytes(
        native.encode(
          value,
          encodingNumber(typeof encodingOrOffset === 'string' && encodingOrOffset),
        ),
      );
    }
    if (isArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
    if (value !== null && typeof value === 'object') {
      const primitive = value.valueOf?.();
      if (primitive !== value && (typeof primitive === 'string' || Object(primitive) === primitive))
        return Buffer.from(primitive, encodingOrOffset, length);
      if (value.length !== undefined || ArrayBuffer.isView(value))
        return new Bytes(typeof value.length === 'number' ? value : 0);
      if (value.type === 'Buffer' && Array.isArray(value.data)) return new Bytes(value.data);
      const text = value[Symbol.toPrimitive]?.('string');
      if (typeof text === 'string') return Buffer.from(text, encodingOrOffset);
    }
    throw invalidType(
      'first',
      'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object',
      value,
    );
  },

  /** @type {(...bytes: number[]) => Buffer} */
  of: (...bytes) => new Bytes(bytes),

  /** @type {(value: unknown) => boolean} */
  isBuffer: (value) => value instanceof Buffer,

  /** @type {(name: unknown) => boolean} */
  isEncoding: (name) => typeof name === 'string' && findEncoding(name) >= 0,

  /** @type {(value: any, encoding?: string) => number} */
  byteLength(value, encoding) {
    if (typeof value === 'string')
      return native.encodedLength(value, encoding ? Math.max(findEncoding(encoding), 0) : 0);
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
    throw invalidType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
  },

  /** @type {(first: Uint8Array, second: Uint8Array) => number} */
  compare(first, second) {
    checkBytes(first, 'buf1');
    checkBytes(second, 'buf2');
    return native.compareBytes(first, second);
  },

  /** @type {(list: Uint8Array[], length?: number) => Buffer} */
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType('list', 'an instance of Array', list);
    const joined = allocate(length ?? list.reduce((sum, part) => sum + (part?.length ?? 0), 0));
    let offset = 0;
    list.forEach((part, index) => {
      if (!(part instanceof Uint8Array)) checkBytes(part, `list[${index}]`);
      const fitting =
        offset + part.length > joined.length ? part.subarray(0, joined.length - offset) : part;
      joined.set(fitting, offset);
      offset += fitting.length;
    });
    return joined;
  },
});

Object.assign(Buffer.prototype, require('internal/buffer/numbers'), {
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),

  /** @type {(start?: number, end?: number) => Buffer} Shares its memory, unlike an array's. */
  slice(start, end) {
    return subarray.call(this, start, end);
  },

  /** @type {(encoding?: string, start?: number, end?: number) => string} */
  toString(encoding, start, end) {
    return native.decode(this, encodingNumber(encoding), +start, end === undefined ? end : +end);
  },

  /** @type {() => object} */
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },

  /** @type {(text: string, offset?: any, length?: any, encoding?: string) => number} The encoding may come sooner. */
  write(text, offset = 0, length = this.length, encoding) {
    checkType(text, 'string', 'string');
    if (typeof offset === 'string') [offset, length, encoding] = [0, this.length, offset];
    else if (typeof length === 'string') [length, encoding] = [this.length, length];
    checkInteger(offset, 'offset', 0, this.length);
    checkInteger(length, 'length', 0, this.length);
    return native.encodeInto(text, encodingNumber(encoding), this, offset, offset + length);
  },

  /** @type {(value: unknown, ...rest: any[]) => Buffer} A start, an end and an encoding, each optional. */
  fill(value, ...rest) {
    const encoding = rest.find((argument) => typeof argument === 'string');
    const [start = 0, end = this.length] = rest.filter((argument) => typeof argument !== 'string');
    checkInteger(start, 'offset', 0, MAX_LENGTH);
    checkInteger(end, 'end', 0, this.length);
    const pattern = patternOf(value === '' ? 0 : value, encoding);
    if (pattern.length === 0) throw invalidValue('value', value);
    if (pattern.length === 1) return fill.call(this, pattern[0], start, end);
    for (let index = start; index < end; index++)
      this[index] = pattern[(index - start) % pattern.length];
    return this;
  },

  /** @type {(target: Uint8Array, targetStart?: number, start?: number, end?: number) => number} */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    checkBytes(target, 'target');
    if (targetStart < 0) throw outOfRange('targetStart', '>= 0', targetStart);
    if (start < 0 || start > this.length)
      throw outOfRange('sourceStart', `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange('sourceEnd', '>= 0', end);
    return native.copyBytes(target, +targetStart, this, +start, +end);
  },

  /** @type {(other: Uint8Array) => boolean} */
  equals(other) {
    checkBytes(other, 'otherBuffer');
    return native.compareBytes(this, other) === 0;
  },

  /** @type {(target: Uint8Array, targetStart?: number, targetEnd?: number, start?: number, end?: number) => number} */
  compare(target, targetStart, targetEnd, start, end) {
    checkBytes(target, 'target');
    return native.compareBytes(
      subarray.call(this, start, end),
      subarray.call(target, targetStart, targetEnd),
    );
  },

  /** @type {(value: unknown, from?: number, encoding?: string) => number} */
  indexOf(value, from, encoding) {
    return search(this, value, from, encoding, false);
  },

  /** @type {(value: unknown, from?: number, encoding?: string) => number} */
  lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, true);
  },

  /** @type {(value: unknown, from?: number, encoding?: string) => boolean} */
  includes(value, from, encoding) {
    return this.indexOf(value, from, encoding) >= 0;
  },

  /** @type {() => string} */
  [Symbol.for('nodejs.util.inspect.custom')]() {
    const parts = this.toString('hex', 0, module.exports.INSPECT_MAX_BYTES).match(/../g) ?? [];
    if (parts.length < this.length)
      parts.push(require('internal/inspect/primitives').more(this.length - parts.length, 'byte'));
    return `<${this.constructor.name} ${parts.join(' ')}>`;
  },
});
Buffer.prototype.toLocaleString = Buffer.prototype.toString;

// Undocumented, but fast paths in packages call them.
for (const encoding of [...ENCODINGS, 'ucs2']) {
  Buffer.prototype[`${encoding}Slice`] = function slice(start, end) {
    return Buffer.prototype.toString.call(this, encoding, start, end);
  };
  Buffer.prototype[`${encoding}Write`] = function write(text, offset, length = this.length) {
    return Buffer.prototype.write.call(this, text, offset, Math.min(length, this.length), encoding);
  };
}

/** @type {(message: string) => Error} */
const invalidCharacter = (message) =>
  new (require('internal/web_events').DOMException)(message, 'InvalidCharacterError');

/** @type {(text: string) => string} */
function btoa(text) {
  if (/[^\0-\xff]/.test(text)) throw invalidCharacter('Invalid character');
  return native.decode(new Bytes(native.encode(`${text}`, LATIN1)), BASE64);
}

/** @type {(text: string) => string} */
function atob(text) {
  text = `${text}`.replace(/[\t\n\f\r ]/g, '');
  if (text.length % 4 === 0) text = text.replace(/==?$/, '');
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter('Invalid character');
  if (text.length % 4 === 1)
    throw invalidCharacter('The string to be decoded is not correctly encoded.');
  return native.decode(new Bytes(native.encode(text, BASE64)), LATIN1);
}

module.exports = {
  Buffer,
  atob,
  btoa,
  SlowBuffer: allocate,
  INSPECT_MAX_BYTES: 50,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  /** @type {(bytes: Uint8Array) => boolean} */
  isAscii: (bytes) => patternOf(bytes).every((byte) => byte < 0x80),
  /** @type {(bytes: Uint8Array) => boolean} */
  isUtf8: (bytes) => native.decodeLabelled(bytes, 'utf-8', true) !== undefined,
};
for (const name of ['Blob', 'File'])
  defineLazy(module.exports, name, () => require('internal/blob')[name]);
defineMissing(module.exports, 'buffer', 'resolveObjectURL transcode');
defineMissing(Buffer, 'Buffer', 'copyBytesFrom');

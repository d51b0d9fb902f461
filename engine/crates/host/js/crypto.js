// `node:crypto`: hashes and random numbers.
'use strict';

const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, invalidType, unsupported } = require('internal/errors');
const { queueCompletion } = require('internal/loop');
const native = require('internal/native');
const { Transform } = require('internal/streams/duplex');

/** @typedef {string | ArrayBufferView} Data */
/** @typedef {{ number: number, name: string, blockSize: number }} Algorithm */

/** @type {Algorithm[]} The natives know one by its place in this list. */
const ALGORITHMS = native
  .hashAlgorithms()
  .map(([name, blockSize], number) => ({ number, name, blockSize }));

/** @type {(name: string) => Algorithm} */
function algorithmNamed(name) {
  if (typeof name !== 'string') throw invalidType('algorithm', 'of type string', name);
  const plain = name.toLowerCase().replace(/^rsa-/, '').replace(/^sha-/, 'sha');
  const found = ALGORITHMS.find((algorithm) => algorithm.name === plain);
  if (!found) throw unsupported(`The hash function ${name}`);
  return found;
}

/** @type {(data: Data, encoding?: string, name?: string) => ArrayBufferView} */
function toBytes(data, encoding, name = 'data') {
  if (typeof data === 'string') return Buffer.from(data, encoding === 'buffer' ? 'utf8' : encoding);
  if (ArrayBuffer.isView(data)) return data;
  throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

/** @type {(bytes: Buffer, encoding?: string) => Buffer | string} */
const present = (bytes, encoding) =>
  Buffer.isEncoding(encoding) ? bytes.toString(encoding) : bytes;

/** @type {(algorithm: Algorithm, ...parts: ArrayBufferView[]) => ArrayBuffer} The state after them. */
function absorb({ number }, ...parts) {
  const state = native.startHash(number);
  for (const part of parts) native.updateHash(number, state, part);
  return state;
}

/** @type {(algorithm: Algorithm, state: ArrayBuffer) => Buffer} */
const finish = ({ number }, state) => Buffer.from(native.finishHash(number, state));

/**
 * Few hashes are used as streams, and setting one up costs more than hashing a short text.
 * @constructor
 */
function LazyStream() {}
Object.setPrototypeOf(LazyStream.prototype, Transform.prototype);
for (const name of ['_readableState', '_writableState']) {
  Object.defineProperty(LazyStream.prototype, name, {
    get() {
      Transform.call(this);
      return this[name];
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true });
    },
  });
}

class Hash extends LazyStream {
  #algorithm;
  /** @type {ArrayBuffer | undefined} In the heap, so that a snapshot keeps it. */
  #state;
  /** @type {Buffer | undefined} What a stream gave, which `digest` may still be asked for. */
  #streamed;

  /** @param {string} name */
  constructor(name) {
    super();
    this.#algorithm = algorithmNamed(name);
    this.#state = absorb(this.#algorithm);
  }

  /** @type {() => ArrayBuffer} */
  #openState() {
    if (!this.#state) throw coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this.#state;
  }

  /** @type {(data: Data, encoding?: string) => this} */
  update(data, encoding) {
    native.updateHash(this.#algorithm.number, this.#openState(), toBytes(data, encoding));
    return this;
  }

  /** @type {(encoding?: string) => Buffer | string} */
  digest(encoding) {
    const bytes = this.#streamed ?? this._seal(finish(this.#algorithm, this.#openState()));
    this.#state = this.#streamed = undefined;
    return present(bytes, encoding);
  }

  /** @type {() => Hash} */
  copy() {
    const copy = new Hash(this.#algorithm.name);
    copy.#state = this.#openState().slice();
    return copy;
  }

  /** @type {(digest: Buffer) => Buffer} */
  _seal(digest) {
    return digest;
  }

  /** @type {(chunk: Buffer, encoding: string, done: Function) => void} */
  _transform(chunk, encoding, done) {
    this.update(chunk);
    done();
  }

  /** @type {(done: Function) => void} */
  _flush(done) {
    this.#streamed = this.digest();
    done(null, this.#streamed);
  }
}

/** @type {(algorithm: Algorithm, key: Data | ArrayBuffer) => Uint8Array[]} RFC 2104's inner and outer one. */
function paddedKeys(algorithm, key) {
  key = key instanceof ArrayBuffer ? Buffer.from(key) : toBytes(key, undefined, 'key');
  if (key.byteLength > algorithm.blockSize) key = finish(algorithm, absorb(algorithm, key));
  const block = new Uint8Array(algorithm.blockSize);
  block.set(new Uint8Array(key.buffer, key.byteOffset, key.byteLength));
  return [0x36, 0x5c].map((pad) => block.map((byte) => byte ^ pad));
}

class Hmac extends Hash {
  #algorithm;
  #outerKey;

  /** @param {string} name @param {Data | ArrayBuffer} key */
  constructor(name, key) {
    super(name);
    this.#algorithm = algorithmNamed(name);
    const [innerKey, outerKey] = paddedKeys(this.#algorithm, key);
    this.#outerKey = outerKey;
    this.update(innerKey);
  }

  /** @type {(inner: Buffer) => Buffer} */
  _seal(inner) {
    return finish(this.#algorithm, absorb(this.#algorithm, this.#outerKey, inner));
  }
}
Hmac.prototype.copy = undefined;

/** @type {(password: Data, salt: Data, iterations: number, length: number, name: string) => Buffer} RFC 8018. */
function pbkdf2Sync(password, salt, iterations, length, name) {
  const algorithm = algorithmNamed(name);
  checkInteger(iterations, 'iterations', 1, 2 ** 31 - 1);
  checkInteger(length, 'keylen', 0, 2 ** 31 - 1);
  const [inner, outer] = paddedKeys(algorithm, password).map((key) => absorb(algorithm, key));
  const hashAfter = (state, data) => native.finishHash(algorithm.number, state, data);
  const sign = (data) => new Uint8Array(hashAfter(outer, hashAfter(inner, data)));
  salt = toBytes(salt, undefined, 'salt');
  const seed = Buffer.concat(
    [new Uint8Array(salt.buffer, salt.byteOffset, salt.byteLength)],
    salt.byteLength + 4,
  );
  const key = Buffer.alloc(length);
  for (let start = 0, number = 1; start < length; number++) {
    seed.writeUInt32BE(number, salt.byteLength);
    let block = seed;
    for (let round = 0; round < iterations; round++) {
      block = sign(block);
      for (let at = Math.min(block.length, length - start) - 1; at >= 0; at--)
        key[start + at] ^= block[at];
    }
    start += block.length;
  }
  return key;
}

module.exports = {
  ...require('internal/random'),
  Hash,
  Hmac,
  pbkdf2Sync,
  /** @type {(password: Data, salt: Data, iterations: number, length: number, name: string, callback: Function) => void} */
  pbkdf2(password, salt, iterations, length, name, callback) {
    checkType(callback, 'callback', 'function');
    queueCompletion(callback, null, pbkdf2Sync(password, salt, iterations, length, name));
  },
  webcrypto: require('internal/web_crypto').crypto,
  /** @type {(name: string) => Hash} */
  createHash: (name) => new Hash(name),
  /** @type {(name: string, key: Data) => Hmac} */
  createHmac: (name, key) => new Hmac(name, key),
  /** @type {(name: string, data: Data, encoding?: string) => Buffer | string} */
  hash: (name, data, encoding = 'hex') => new Hash(name).update(data).digest(encoding),
  /** @type {() => string[]} */
  getHashes: () => ALGORITHMS.map(({ name }) => name),
  /** @type {() => number} */
  getFips: () => 0,

  /** @type {(a: ArrayBufferView, b: ArrayBufferView) => boolean} */
  timingSafeEqual(a, b) {
    [a, b] = [a, b].map(
      (view) => new Uint8Array(view.buffer ?? view, view.byteOffset, view.byteLength),
    );
    if (a.length !== b.length)
      throw coded(
        RangeError,
        'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
        'Input buffers must have the same byte length',
      );
    return a.reduce((difference, byte, index) => difference | (byte ^ b[index]), 0) === 0;
  },
};
require('internal/modules/missing').addMissing(module.exports, 'crypto');

// The globals `Blob` and `File`.
'use strict';

const { Buffer } = require('buffer');
const native = require('internal/native');

class Blob {
  #bytes;
  #type;

  /** @param {Iterable<unknown>} parts @param {{ type?: string }} [options] */
  constructor(parts = [], options) {
    const bytesOf = (part) => {
      if (part instanceof Blob) return part.#bytes;
      if (ArrayBuffer.isView(part))
        return Buffer.from(part.buffer, part.byteOffset, part.byteLength);
      return Buffer.from(native.kindOf(part).endsWith('ArrayBuffer') ? part : `${part}`);
    };
    this.#bytes = Buffer.concat([...parts].map(bytesOf));
    const type = `${options?.type ?? ''}`;
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
  }

  /** @type {number} */
  get size() {
    return this.#bytes.length;
  }

  /** @type {string} */
  get type() {
    return this.#type;
  }

  /** @type {string} */
  get [Symbol.toStringTag]() {
    return this instanceof File ? 'File' : 'Blob';
  }

  /** @type {(start?: number, end?: number, type?: string) => Blob} */
  slice(start, end, type) {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  /** @type {() => Promise<Uint8Array>} */
  async bytes() {
    return new Uint8Array(this.#bytes);
  }

  /** @type {() => Promise<ArrayBuffer>} */
  async arrayBuffer() {
    return new Uint8Array(this.#bytes).buffer;
  }

  /** @type {() => Promise<string>} */
  async text() {
    return new (require('internal/text').TextDecoder)().decode(this.#bytes);
  }

  /** @type {() => ReadableStream} */
  stream() {
    return require('internal/web_streams/readable').ReadableStream.from(
      this.size > 0 ? [new Uint8Array(this.#bytes)] : [],
    );
  }

  /** @type {(depth: number, options: object, inspect: Function) => string} */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const { size, type } = this;
    return `${this[Symbol.toStringTag]} ${inspect({ size, type, ...this }, options)}`;
  }
}

class File extends Blob {
  /** @param {Iterable<unknown>} parts @param {string} name @param {{ type?: string, lastModified?: number }} [options] */
  constructor(parts, name, options) {
    super(parts, options);
    this.name = `${name}`;
    this.lastModified = Number(options?.lastModified ?? Date.now());
  }
}

module.exports = { Blob, File };

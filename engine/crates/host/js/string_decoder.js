// `node:string_decoder`: decodes a stream of bytes without splitting characters.
'use strict';

const { Buffer } = require('buffer');
const { ENCODINGS, encodingNumber, unfinishedLength } = require('internal/buffer/encodings');

/** Not a class, because packages inherit from it with `call`. @constructor @param {string} [encoding] */
function StringDecoder(encoding) {
  this.encoding = ENCODINGS[encodingNumber(encoding)];
  Object.defineProperty(this, '_held', { value: Buffer.alloc(0), writable: true });
}

/** @type {(chunk: ArrayBufferView | string) => string} */
StringDecoder.prototype.write = function write(chunk) {
  if (typeof chunk === 'string') return chunk;
  const bytes = Buffer.concat([
    this._held,
    new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength),
  ]);
  const end = bytes.length - unfinishedLength(bytes, this.encoding);
  this._held = bytes.subarray(end);
  return bytes.toString(this.encoding, 0, end);
};

/** @type {(chunk?: ArrayBufferView | string) => string} */
StringDecoder.prototype.end = function end(chunk) {
  const text = (chunk === undefined ? '' : this.write(chunk)) + this._held.toString(this.encoding);
  this._held = Buffer.alloc(0);
  return text;
};

module.exports = { StringDecoder };

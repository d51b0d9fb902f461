// `TextEncoder` and `TextDecoder`.
'use strict';

const { unfinishedLength } = require('internal/buffer/encodings');
const { coded, invalidType, unsupported } = require('internal/errors');
const native = require('internal/native');

const UTF8 = 0;

class TextEncoder {
  /** @type {string} */
  get encoding() {
    return 'utf-8';
  }

  /** @type {(text?: string) => Uint8Array} */
  encode(text = '') {
    return new Uint8Array(native.encode(`${text}`, UTF8));
  }

  /** @type {(text: string, target: Uint8Array) => { read: number, written: number }} */
  encodeInto(text, target) {
    const written = native.encodeInto(text, UTF8, target);
    let read = 0;
    for (let index = 0; index < written; index++) {
      // Each character has one byte that is no continuation; four-byte ones take two units.
      if (target[index] >> 6 !== 2) read += target[index] >= 0xf0 ? 2 : 1;
    }
    return { read, written };
  }
}

/** @type {(input: any) => Uint8Array} */
function bytesOf(input) {
  if (ArrayBuffer.isView(input))
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (native.kindOf(input).endsWith('ArrayBuffer')) return new Uint8Array(input);
  throw invalidType(
    'input',
    'an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView',
    input,
  );
}

/** The encodings whose unfinished characters can be told, with Buffer's names for them. */
const STREAMABLE = { __proto__: null, 'utf-8': 'utf8', 'utf-16le': 'utf16le' };

class TextDecoder {
  /** @type {Uint8Array | undefined} The start of a character, from the last chunk. */
  #held;
  #hasStarted = false;

  /** @param {string} label @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = 'utf-8', options) {
    this.encoding = native.encodingName(`${label}`);
    if (!this.encoding)
      throw coded(
        RangeError,
        'ERR_ENCODING_NOT_SUPPORTED',
        `The "${label}" encoding is not supported`,
      );
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  /** @type {(input?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }) => string} */
  decode(input = new Uint8Array(), options) {
    let bytes = bytesOf(input);
    if (this.#held?.length) bytes = require('buffer').Buffer.concat([this.#held, bytes]);
    this.#held = undefined;
    if (options?.stream) {
      const isSingleByte = /^(windows|iso-8859|koi8|ibm|mac|x-mac)/.test(this.encoding);
      if (!isSingleByte && !STREAMABLE[this.encoding])
        throw unsupported(`Decoding ${this.encoding} as a stream`);
      const end = bytes.length - unfinishedLength(bytes, STREAMABLE[this.encoding] ?? 'latin1');
      this.#held = new Uint8Array(bytes.subarray(end));
      bytes = bytes.subarray(0, end);
    }
    const text = native.decodeLabelled(bytes, this.encoding, this.fatal);
    if (text === undefined) {
      throw coded(
        TypeError,
        'ERR_ENCODING_INVALID_ENCODED_DATA',
        `The encoded data was not valid for encoding ${this.encoding}`,
      );
    }
    const skipsMark = !this.#hasStarted && !this.ignoreBOM && text[0] === '\ufeff';
    this.#hasStarted = Boolean(options?.stream) && (this.#hasStarted || text !== '');
    return skipsMark ? text.slice(1) : text;
  }
}

module.exports = { TextEncoder, TextDecoder };

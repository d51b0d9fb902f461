// `node:stream/consumers`.
'use strict';

const { Buffer } = require('buffer');

/** @typedef {AsyncIterable<string | Uint8Array>} Source */

/** @type {(source: Source) => Promise<Buffer>} */
const buffer = async (source) =>
  Buffer.concat(await Array.fromAsync(source, (chunk) => Buffer.from(chunk)));

/** @type {(source: Source) => Promise<string>} */
const text = async (source) =>
  new (require('internal/text').TextDecoder)().decode(await buffer(source));

module.exports = {
  buffer,
  text,
  /** @type {(source: Source) => Promise<ArrayBuffer>} */
  arrayBuffer: async (source) => new Uint8Array(await buffer(source)).buffer,
  /** @type {(source: Source) => Promise<unknown>} */
  json: async (source) => JSON.parse(await text(source)),
  /** @type {(source: Source) => Promise<Blob>} */
  blob: async (source) => new (require('internal/blob').Blob)([await buffer(source)]),
};

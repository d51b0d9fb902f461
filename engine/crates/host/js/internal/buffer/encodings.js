// Buffer's encodings: their names, and where their characters end.
'use strict';

const { coded } = require('internal/errors');

/** The natives know an encoding by its place in this list. */
const ENCODINGS = ['utf8', 'utf16le', 'latin1', 'ascii', 'base64', 'base64url', 'hex'];
const ALIASES = {
  __proto__: null,
  'utf-8': 'utf8',
  'utf-16le': 'utf16le',
  ucs2: 'utf16le',
  'ucs-2': 'utf16le',
  binary: 'latin1',
};

/** @type {(name: unknown) => number} Negative if it is unknown. */
function findEncoding(name) {
  const exact = ENCODINGS.indexOf(name);
  if (exact >= 0) return exact;
  const lowered = `${name}`.toLowerCase();
  return ENCODINGS.indexOf(ALIASES[lowered] ?? lowered);
}

/** @type {(name: unknown) => number} UTF-8 if it is missing. */
function encodingNumber(name) {
  if (!name || name === 'utf8') return 0;
  const number = findEncoding(name);
  if (number < 0) throw coded(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
  return number;
}

/** @type {(bytes: Uint8Array) => number} */
function unfinishedUtf8(bytes) {
  for (let count = 1; count <= 3 && count <= bytes.length; count++) {
    const leadingOnes = Math.clz32(~(bytes[bytes.length - count] << 24));
    if (leadingOnes !== 1) return leadingOnes > count && leadingOnes <= 4 ? count : 0;
  }
  return 0;
}

/** @type {(bytes: Uint8Array, encoding: string) => number} How many last bytes must wait for more. */
function unfinishedLength(bytes, encoding) {
  if (encoding === 'utf8') return unfinishedUtf8(bytes);
  if (encoding.startsWith('base64')) return bytes.length % 3;
  if (encoding !== 'utf16le') return 0;
  const odd = bytes.length % 2;
  return odd + ((bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? 2 : 0);
}

module.exports = { ENCODINGS, findEncoding, encodingNumber, unfinishedLength };

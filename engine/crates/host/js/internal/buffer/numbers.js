// Buffer's `readUInt32BE`, `writeDoubleLE` and their kin.
'use strict';

const { checkInteger, checkType, coded, outOfRange } = require('internal/errors');

/** How many values each count of bytes has. */
const SPANS = [1, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 32, 2 ** 40, 2 ** 48];

/** @type {(bytes: Uint8Array, offset: any, size: number) => void} */
function checkOffset(bytes, offset, size) {
  if (offset >>> 0 === offset && offset + size <= bytes.length) return;
  checkType(offset, 'offset', 'number');
  if (bytes.length < size)
    throw coded(
      RangeError,
      'ERR_BUFFER_OUT_OF_BOUNDS',
      'Attempt to access memory outside buffer bounds',
    );
  checkInteger(offset, 'offset', 0, bytes.length - size);
}

/** @type {(bytes: Uint8Array, offset: number, size: number, signed: boolean, little: boolean) => number} */
function readInteger(bytes, offset, size, signed, little) {
  checkOffset(bytes, offset, size);
  const step = little ? -1 : 1;
  let at = little ? offset + size - 1 : offset;
  let value = signed ? (bytes[at] << 24) >> 24 : bytes[at];
  while (--size > 0) value = value * 256 + bytes[(at += step)];
  return value;
}

/** @type {(bytes: Uint8Array, value: number, offset: number, size: number, signed: boolean, little: boolean) => number} */
function writeInteger(bytes, value, offset, size, signed, little) {
  const limit = signed ? SPANS[size] / 2 : SPANS[size];
  const least = signed ? -limit : 0;
  if (value < least || value > limit - 1)
    throw outOfRange('value', `>= ${least} and <= ${limit - 1}`, value);
  checkOffset(bytes, offset, size);
  value = Math.trunc(value);
  for (let index = 0; index < size; index++) {
    bytes[offset + (little ? index : size - 1 - index)] = value;
    value = size <= 4 ? value >> 8 : Math.floor(value / 256);
  }
  return offset + size;
}

const scratchBytes = new Uint8Array(8);
const scratch = new DataView(scratchBytes.buffer);

/** @type {Record<string, Function>} */
const methods = {};

/** @type {(name: string, read: Function, write: Function) => void} */
function define(name, read, write) {
  for (const spelling of [name, name.replace('UInt', 'Uint')]) {
    methods[`read${spelling}`] = read;
    methods[`write${spelling}`] = write;
  }
}

/** @type {(name: string, size: number, signed: boolean, little: boolean) => void} */
function defineInteger(name, size, signed, little) {
  define(
    name,
    function read(offset = 0) {
      return readInteger(this, offset, size, signed, little);
    },
    function write(value, offset = 0) {
      return writeInteger(this, +value, offset, size, signed, little);
    },
  );
}

/** @type {(name: string, signed: boolean, little: boolean) => void} */
function defineAnySize(name, signed, little) {
  define(
    name,
    function read(offset, size) {
      checkInteger(size, 'byteLength', 1, 6);
      return readInteger(this, offset, size, signed, little);
    },
    function write(value, offset, size) {
      checkInteger(size, 'byteLength', 1, 6);
      return writeInteger(this, +value, offset, size, signed, little);
    },
  );
}

/** @type {(name: string, type: string, size: number, little: boolean) => void} */
function defineThroughView(name, type, size, little) {
  const [get, set] = [scratch[`get${type}`], scratch[`set${type}`]];
  define(
    name,
    function read(offset = 0) {
      checkOffset(this, offset, size);
      for (let index = 0; index < size; index++) scratchBytes[index] = this[offset + index];
      return get.call(scratch, 0, little);
    },
    function write(value, offset = 0) {
      checkOffset(this, offset, size);
      set.call(scratch, 0, value, little);
      if (typeof value === 'bigint' && get.call(scratch, 0, little) !== value) {
        throw outOfRange(
          'value',
          type === 'BigInt64' ? '>= -(2n ** 63n) and < 2n ** 63n' : '>= 0n and < 2n ** 64n',
          value,
        );
      }
      for (let index = 0; index < size; index++) this[offset + index] = scratchBytes[index];
      return offset + size;
    },
  );
}

for (const [order, little] of [
  ['BE', false],
  ['LE', true],
]) {
  for (const [type, signed] of [
    ['UInt', false],
    ['Int', true],
  ]) {
    defineInteger(`${type}8`, 1, signed, little);
    defineInteger(`${type}16${order}`, 2, signed, little);
    defineInteger(`${type}32${order}`, 4, signed, little);
    defineAnySize(type + order, signed, little);
  }
  defineThroughView(`Float${order}`, 'Float32', 4, little);
  defineThroughView(`Double${order}`, 'Float64', 8, little);
  defineThroughView(`BigInt64${order}`, 'BigInt64', 8, little);
  defineThroughView(`BigUInt64${order}`, 'BigUint64', 8, little);
}

module.exports = methods;

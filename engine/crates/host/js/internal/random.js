// The system's random numbers, as `node:crypto` and the global `crypto` give them.
'use strict';

const { Buffer } = require('buffer');
const { checked, checkInteger, checkType, invalidType } = require('internal/errors');
const { queueCompletion } = require('internal/loop');
const native = require('internal/native');

/** @type {<T extends ArrayBuffer | ArrayBufferView>(target: T, offset?: number, size?: number) => T} */
function randomFillSync(target, offset = 0, size) {
  const isView = ArrayBuffer.isView(target);
  if (!isView && !native.kindOf(target).endsWith('ArrayBuffer'))
    throw invalidType('buf', 'an instance of ArrayBuffer or ArrayBufferView', target);
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const length = target.byteLength / unit;
  checkInteger(offset, 'offset', 0, length);
  checkInteger((size ??= length - offset), 'size', 0, length - offset);
  const start = (isView ? target.byteOffset : 0) + offset * unit;
  checked(
    native.fillRandomly(new Uint8Array(isView ? target.buffer : target, start, size * unit)),
    'getrandom',
  );
  return target;
}

/** @type {<T>(value: T, callback?: Function) => T | undefined} */
function report(value, callback) {
  if (callback === undefined) return value;
  checkType(callback, 'callback', 'function');
  queueCompletion(callback, null, value);
}

/** @type {(size: number, callback?: Function) => Buffer | undefined} */
function randomBytes(size, callback) {
  checkInteger(size, 'size', 0, 2 ** 31 - 1);
  return report(randomFillSync(Buffer.alloc(size)), callback);
}

/** @type {(target: ArrayBufferView, ...rest: any[]) => void} */
function randomFill(target, ...rest) {
  const callback = rest.pop() ?? null;
  report(randomFillSync(target, ...rest), callback);
}

/** @type {(...args: any[]) => number | undefined} Takes `[min,] max [, callback]`. */
function randomInt(...args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  const [min, max] = args[1] === undefined ? [0, args[0]] : args;
  const SPAN = 2 ** 48;
  checkInteger(min, 'min', Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  checkInteger(max, 'max', min + 1, min + SPAN - 1);
  // Numbers past the last whole multiple of the range would favour its low end.
  const fair = SPAN - (SPAN % (max - min));
  for (;;) {
    const drawn = randomBytes(6).readUIntBE(0, 6);
    if (drawn < fair) return report(min + (drawn % (max - min)), callback);
  }
}

/** @type {() => string} */
function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = 0x40 | (bytes[6] & 0x0f);
  bytes[8] = 0x80 | (bytes[8] & 0x3f);
  const hex = bytes.toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

/** @type {<T extends ArrayBufferView>(target: T) => T} */
function getRandomValues(target) {
  const refusal = (message, name) =>
    new (require('internal/web_events').DOMException)(message, name);
  if (native.kindOf(target) !== 'TypedArray' || target[Symbol.toStringTag].startsWith('Float'))
    throw refusal('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
  if (target.byteLength > 65536)
    throw refusal('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
  return randomFillSync(target);
}

module.exports = {
  getRandomValues,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
};

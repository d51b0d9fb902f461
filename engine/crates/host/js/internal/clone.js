// `structuredClone`.
'use strict';

const native = require('internal/native');
const { process } = require('internal/process');

const ERROR_TYPES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @type {WeakSet<object>} */
const uncloneable = new WeakSet();

/** @type {(what: string) => Error} */
const cloneError = (what) =>
  new (require('internal/web_events').DOMException)(
    `${what} could not be cloned.`,
    'DataCloneError',
  );

/** @type {(error: Error) => Error} */
function copyError(error) {
  const copy = new (ERROR_TYPES.find((Type) => Type.name === error.name) ?? Error)(
    Object.hasOwn(error, 'message') ? error.message : undefined,
  );
  copy.stack = error.stack;
  return copy;
}

/** @type {(value: any, kind: string, copies: Map<object, object>) => object} Without its contents. */
function emptyCopy(value, kind, copies) {
  switch (kind) {
    case 'Object':
    case 'Arguments':
      return {};
    case 'Array':
      return new Array(value.length);
    case 'Map':
      return new Map();
    case 'Set':
      return new Set();
    case 'Date':
      return new Date(value);
    case 'RegExp':
      return new RegExp(value);
    case 'Error':
      return copyError(value);
    case 'Boolean':
    case 'Number':
    case 'String':
    case 'BigInt':
      return Object(value.valueOf());
    case 'ArrayBuffer':
      return new Uint8Array(value).slice().buffer;
    case 'SharedArrayBuffer':
      return value;
    case 'TypedArray':
      return new globalThis[value[Symbol.toStringTag]](
        clone(value.buffer, copies),
        value.byteOffset,
        value.length,
      );
    case 'DataView':
      return new DataView(clone(value.buffer, copies), value.byteOffset, value.byteLength);
    default:
      throw cloneError(
        kind === 'Function' ? `${value}` : `#<${value.constructor?.name ?? 'Object'}>`,
      );
  }
}

/** @type {(value: any, copies: Map<object, object>) => unknown} */
function clone(value, copies) {
  if (typeof value === 'symbol') throw cloneError(value.toString());
  if (Object(value) !== value) return value;
  if (uncloneable.has(value)) throw cloneError('#<Object>');
  if (copies.has(value)) return copies.get(value);
  // A blob never changes, so it can stand for its copy.
  if (value[Symbol.toStringTag] && value instanceof require('internal/blob').Blob) return value;
  let kind = native.kindOf(value);
  if (kind === 'Proxy' && value === process.env) kind = 'Object';
  const copy = emptyCopy(value, kind, copies);
  copies.set(value, copy);
  if (kind === 'Map')
    for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  else if (kind === 'Set') for (const item of value) copy.add(clone(item, copies));
  else if (kind === 'Error' && Object.hasOwn(value, 'cause')) {
    Object.defineProperty(copy, 'cause', {
      value: clone(value.cause, copies),
      writable: true,
      configurable: true,
    });
  } else if (kind === 'Object' || kind === 'Array' || kind === 'Arguments') {
    for (const key of Object.keys(value)) {
      const item = clone(value[key], copies);
      if (key !== '__proto__') copy[key] = item;
      else
        Object.defineProperty(copy, key, {
          value: item,
          writable: true,
          enumerable: true,
          configurable: true,
        });
    }
  }
  return copy;
}

/** @type {<T>(value: T, options?: { transfer?: ArrayBuffer[] }) => T} */
function structuredClone(value, options) {
  const copy = clone(value, new Map());
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return copy;
}

/** @type {(value: unknown) => void} */
function markAsUncloneable(value) {
  if (Object(value) === value) uncloneable.add(value);
}

module.exports = { markAsUncloneable, structuredClone };

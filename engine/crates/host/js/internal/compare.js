// Deep equality, as `assert.deepStrictEqual` and `assert.deepEqual` define it.
'use strict';

const native = require('internal/native');

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @type {(value: object) => string} A proxy is compared as what it stands for. */
function kindOf(value) {
  const kind = native.kindOf(value);
  if (kind !== 'Proxy') return kind;
  return Array.isArray(value) ? 'Array' : 'Object';
}

class Comparison {
  /** @type {Map<object, Set<object>>} Pairs under comparison, which a cycle takes to be equal. */
  assumed = new Map();

  /** @param {boolean} strict */
  constructor(strict) {
    this.strict = strict;
  }

  /** @type {(a: any, b: any) => boolean} */
  equal(a, b) {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return !this.strict && !isObject(a) && !isObject(b) && a == b;
    if (this.strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    const kind = kindOf(a);
    const { toString } = Object.prototype;
    if (kind !== kindOf(b) || toString.call(a) !== toString.call(b)) return false;
    const partners = this.assumed.get(a) ?? new Set();
    if (partners.has(b)) return true;
    this.assumed.set(a, partners.add(b));
    const result = this.sameContents(a, b, kind) && this.sameProperties(a, b, kind);
    partners.delete(b);
    return result;
  }

  /** @type {(a: any, b: any, kind: string) => boolean} Compares what is not in properties. */
  sameContents(a, b, kind) {
    switch (kind) {
      case 'Array':
        return a.length === b.length;
      case 'Date':
      case 'Boolean':
      case 'Number':
      case 'String':
      case 'Symbol':
      case 'BigInt':
        return Object.is(a.valueOf(), b.valueOf());
      case 'RegExp':
        return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case 'Error':
        return ['name', 'message', 'cause', 'errors'].every((key) => this.equal(a[key], b[key]));
      case 'TypedArray':
        if (!this.strict)
          return a.length === b.length && a.every((item, index) => item === b[index]);
        return native.compareBytes(a, b) === 0;
      case 'DataView':
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
        return native.compareBytes(a, b) === 0;
      case 'Map':
      case 'Set':
        return a.size === b.size && this.sameMembers(a, b, kind === 'Map');
      default:
        return !(a instanceof require('internal/url').URL) || a.href === b.href;
    }
  }

  /** @type {(a: any, b: any, isMap: boolean) => boolean} */
  sameMembers(a, b, isMap) {
    const unmatched = (own, other) =>
      [...own.entries()].filter(
        ([key, value]) => !other.has(key) || (isMap && !this.equal(value, other.get(key))),
      );
    const candidates = unmatched(b, a);
    return unmatched(a, b).every(([key, value]) => {
      const index = candidates.findIndex(
        (other) => this.equal(key, other[0]) && (!isMap || this.equal(value, other[1])),
      );
      return index >= 0 && candidates.splice(index, 1).length > 0;
    });
  }

  /** @type {(a: any, b: any, kind: string) => boolean} */
  sameProperties(a, b, kind) {
    const isShown = (value, key) =>
      (this.strict || typeof key === 'string') &&
      Object.prototype.propertyIsEnumerable.call(value, key);
    const keysOf = (value) =>
      (kind === 'TypedArray' ? native.namedKeys(value) : Reflect.ownKeys(value)).filter((key) =>
        isShown(value, key),
      );
    const keys = keysOf(a);
    return (
      keys.length === keysOf(b).length &&
      keys.every((key) => isShown(b, key) && this.equal(a[key], b[key]))
    );
  }
}

/** @type {(a: unknown, b: unknown, strict: boolean) => boolean} */
const isDeepEqual = (a, b, strict) => new Comparison(strict).equal(a, b);

module.exports = { isDeepEqual };

// Properties whose value is made on first use, so that a start pays only for what it needs.
'use strict';

const { defineProperty } = Reflect;

/** @type {(owner: object, key: PropertyKey, make: () => unknown, enumerable?: boolean) => void} */
function defineLazy(owner, key, make, enumerable = true) {
  /** @type {(value: unknown) => unknown} */
  const set = (value) => {
    defineProperty(owner, key, {
      __proto__: null,
      value,
      enumerable,
      writable: true,
      configurable: true,
    });
    return value;
  };
  const loadOnFirstUse = () => set(make());
  defineProperty(owner, key, {
    __proto__: null,
    get: loadOnFirstUse,
    set,
    enumerable,
    configurable: true,
  });
}

module.exports = { defineLazy };

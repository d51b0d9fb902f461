// What optimised code inlines in place of the array methods that take a callback. They are
// JavaScript so that the interpreter can finish them after an exit.
//
// They may use no global and no named property: scripts can change those, and these functions are
// compiled without feedback. `put(result, index, value)` defines an element, and without a value
// lengthens the array to hold it.
'use strict';

/**
 * @typedef {(value: unknown, index: number, array: unknown[]) => unknown} Callback
 * @typedef {(result: unknown[], index: number, value?: unknown) => void} Put
 * @typedef {(array: unknown[], length: number, callback: Callback) => unknown} Search
 * @typedef {(array: unknown[], length: number, callback: Callback, result: unknown[], put: Put) => unknown[]} Copy
 */

[
  /** @type {Search} */
  function forEach(array, length, callback) {
    for (let index = 0; index < length; index++) {
      if (index in array) callback(array[index], index, array);
    }
  },

  /** @type {Search} */
  function some(array, length, callback) {
    for (let index = 0; index < length; index++) {
      if (index in array && callback(array[index], index, array)) return true;
    }
    return false;
  },

  /** @type {Search} */
  function every(array, length, callback) {
    for (let index = 0; index < length; index++) {
      if (index in array && !callback(array[index], index, array)) return false;
    }
    return true;
  },

  /** @type {Search} */
  function find(array, length, callback) {
    for (let index = 0; index < length; index++) {
      const value = array[index];
      if (callback(value, index, array)) return value;
    }
  },

  /** @type {Search} */
  function findIndex(array, length, callback) {
    for (let index = 0; index < length; index++) {
      if (callback(array[index], index, array)) return index;
    }
    return -1;
  },

  /** @type {Copy} */
  function map(array, length, callback, result, put) {
    for (let index = 0; index < length; index++) {
      if (index in array) put(result, index, callback(array[index], index, array));
      else put(result, index);
    }
    return result;
  },

  /** @type {Copy} */
  function filter(array, length, callback, result, put) {
    let count = 0;
    for (let index = 0; index < length; index++) {
      if (index in array) {
        const value = array[index];
        if (callback(value, index, array)) put(result, count++, value);
      }
    }
    return result;
  },

  /** @type {(array: unknown[], length: number, callback: Function, total: unknown, index: number) => unknown} */
  function reduce(array, length, callback, total, index) {
    for (; index < length; index++) {
      if (index in array) total = callback(total, array[index], index, array);
    }
    return total;
  },
];

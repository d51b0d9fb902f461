// `node:async_hooks`: values that follow a program through its callbacks and promises. The engine
// carries one value from where a job or task is set up to where it runs. Here that is a map.
'use strict';

const { checkType } = require('internal/errors');
const native = require('internal/native');

/** @typedef {Map<object, unknown> | undefined} Context It is never changed. */

/** @type {(context: Context, action: Function, self: unknown, args: unknown[]) => unknown} */
function runIn(context, action, self, args) {
  const outer = native.asyncContext();
  native.setAsyncContext(context);
  try {
    return Reflect.apply(action, self, args);
  } finally {
    native.setAsyncContext(outer);
  }
}

class AsyncResource {
  #context = native.asyncContext();

  /** @param {string} type */
  constructor(type) {
    checkType(type, 'type', 'string');
  }

  /** @type {(action: Function, self?: unknown, ...args: unknown[]) => unknown} */
  runInAsyncScope(action, self, ...args) {
    return runIn(this.#context, action, self, args);
  }

  /** @type {(action: Function, self?: unknown) => Function} */
  bind(action, self) {
    checkType(action, 'fn', 'function');
    const context = this.#context;
    const bound = function (...args) {
      return runIn(context, action, self ?? this, args);
    };
    return Object.defineProperty(bound, 'length', { value: action.length });
  }

  /** @type {() => this} There are no hooks to tell. */
  emitDestroy() {
    return this;
  }

  /** @type {(action: Function, type?: string, self?: unknown) => Function} */
  static bind(action, type = 'bound', self) {
    return new AsyncResource(type).bind(action, self);
  }
}

class AsyncLocalStorage {
  /** Stands for this storage in contexts, until `disable` makes them all forget it. */
  #key = {};

  /** @type {(store: unknown) => Context} */
  #contextWith(store) {
    return new Map(native.asyncContext()).set(this.#key, store);
  }

  /** @type {() => unknown} */
  getStore() {
    return native.asyncContext()?.get(this.#key);
  }

  /** @type {(store: unknown, action: Function, ...args: unknown[]) => unknown} */
  run(store, action, ...args) {
    return runIn(this.#contextWith(store), action, null, args);
  }

  /** @type {(action: Function, ...args: unknown[]) => unknown} */
  exit(action, ...args) {
    return this.run(undefined, action, ...args);
  }

  /** @type {(store: unknown) => void} */
  enterWith(store) {
    native.setAsyncContext(this.#contextWith(store));
  }

  disable() {
    this.#key = {};
  }

  /** @type {(action: Function) => Function} */
  static bind(action) {
    return AsyncResource.bind(action);
  }

  /** @type {() => (action: Function, ...args: unknown[]) => unknown} */
  static snapshot() {
    return AsyncResource.bind((action, ...args) => action(...args));
  }
}

module.exports = { AsyncLocalStorage, AsyncResource };
require('internal/modules/missing').addMissing(module.exports, 'async_hooks');

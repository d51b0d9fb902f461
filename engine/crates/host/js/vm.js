// `node:vm`. A context is a realm whose global object passes its variables on to the sandbox.
'use strict';

const { checkType, defineMissing, invalidType, unsupported } = require('internal/errors');
const native = require('internal/native');

/** @typedef {{ run: () => unknown, variables: string[], functions: string[] }} Compiled */

const { defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

const DONT_CONTEXTIFY = Symbol('vm_context_no_contextify');

/** @type {WeakMap<object, Context>} By sandbox. */
const contexts = new WeakMap();

class Context {
  /** @type {Set<string>} Declared functions, which must be plain properties of the global object. */
  #functions = new Set();

  /** @param {object} [sandbox] Without one, the global object itself is handed out. */
  constructor(sandbox) {
    this.global = native.createRealm();
    this.sandbox = sandbox ?? this.global;
    /** Names the realm to the natives, whatever its scripts assign. */
    this.realmFunction = this.global.Object;
    if (!sandbox) return;
    const inherited = this.global.Object.prototype;
    // The sandbox's `Object.prototype` is of the wrong realm.
    const holder = (key) =>
      Object.hasOwn(sandbox, key) || !(key in inherited) ? sandbox : inherited;
    const fallback = new Proxy(Object.create(inherited), {
      has: (_, key) => key in holder(key),
      get: (_, key) => holder(key)[key],
      set: (_, key, value) => Reflect.set(sandbox, key, value),
    });
    Object.setPrototypeOf(this.global, fallback);
  }

  /** @type {(key: string | symbol) => void} */
  #forward(key) {
    const { sandbox, global } = this;
    if (this.#functions.has(key)) return void Reflect.set(global, key, sandbox[key]);
    if (getOwnPropertyDescriptor(global, key)?.get) return;
    defineProperty(global, key, {
      get: () => (sandbox[key] === sandbox ? global : sandbox[key]),
      set: (value) => Reflect.set(sandbox, key, value),
      enumerable: getOwnPropertyDescriptor(sandbox, key)?.enumerable ?? true,
      configurable: true,
    });
  }

  /** @type {(compiled: Compiled) => unknown} */
  run({ run, variables, functions }) {
    const { sandbox, global } = this;
    if (sandbox === global) return run();
    for (const key of ownKeys(sandbox)) this.#forward(key);
    for (const name of variables) if (!Object.hasOwn(global, name)) this.#forward(name);
    for (const name of functions) this.#functions.add(name);
    try {
      return run();
    } finally {
      for (const name of this.#functions)
        if (Object.hasOwn(global, name)) Reflect.set(sandbox, name, global[name]);
    }
  }
}

/** @type {(sandbox: unknown) => Context} */
function contextOf(sandbox) {
  if (!contexts.has(sandbox)) throw invalidType('contextifiedObject', 'an vm.Context', sandbox);
  return contexts.get(sandbox);
}

/** @type {(sandbox?: object) => object} */
function createContext(sandbox = {}) {
  if (sandbox === DONT_CONTEXTIFY) {
    const context = new Context();
    contexts.set(context.global, context);
    return context.global;
  }
  if (typeof sandbox !== 'function') checkType(sandbox, 'contextObject', 'object');
  if (!contexts.has(sandbox)) contexts.set(sandbox, new Context(sandbox));
  return sandbox;
}

/** @type {(options?: { timeout?: number }) => void} */
function checkRunOptions(options) {
  if (options?.timeout !== undefined) throw unsupported('The timeout option of vm');
}

class Script {
  #code;
  #filename;
  /** @type {WeakMap<object, Compiled>} By global object, since code belongs to one realm. */
  #compiled = new WeakMap();

  /** @param {string} code @param {string | { filename?: string, lineOffset?: number }} [options] */
  constructor(code, options) {
    this.#code = '\n'.repeat(Math.max(options?.lineOffset ?? 0, 0)) + code;
    this.#filename =
      (typeof options === 'string' ? options : options?.filename) ?? 'evalmachine.<anonymous>';
    this.#compiledFor(undefined);
  }

  /** @type {(context: Context | undefined) => Compiled} */
  #compiledFor(context) {
    const key = context?.global ?? globalThis;
    if (!this.#compiled.has(key)) {
      const [run, variables, functions] = native.compileScript(
        this.#code,
        this.#filename,
        context?.realmFunction,
      );
      this.#compiled.set(key, { run, variables, functions });
    }
    return this.#compiled.get(key);
  }

  /** @type {(options?: object) => unknown} */
  runInThisContext(options) {
    checkRunOptions(options);
    return this.#compiledFor(undefined).run();
  }

  /** @type {(sandbox: object, options?: object) => unknown} */
  runInContext(sandbox, options) {
    checkRunOptions(options);
    const context = contextOf(sandbox);
    return context.run(this.#compiledFor(context));
  }

  /** @type {(sandbox?: object, options?: object) => unknown} */
  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }
}
defineMissing(Script.prototype, 'vm.Script', 'createCachedData');

/** @type {(body: string, parameters?: string[], options?: Record<string, any>) => Function} */
function compileFunction(body, parameters = [], options) {
  checkType(body, 'code', 'string');
  if (options?.contextExtensions?.length) throw unsupported('The contextExtensions option of vm');
  const script = new Script(`(function (${parameters.join(', ')}) {${body}\n})`, options);
  return options?.parsingContext
    ? script.runInContext(options.parsingContext)
    : script.runInThisContext();
}

module.exports = {
  Script,
  // A script's `import()` always uses the main loader.
  constants: {
    DONT_CONTEXTIFY,
    USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  },
  compileFunction,
  createContext,
  /** @type {(code: string, options?: object) => Script} */
  createScript: (code, options) => new Script(code, options),
  /** @type {(sandbox: object) => boolean} */
  isContext: (sandbox) => contexts.has(sandbox),
  /** @type {(code: string, options?: object) => unknown} */
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(options),
  /** @type {(code: string, sandbox: object, options?: object) => unknown} */
  runInContext: (code, sandbox, options) =>
    new Script(code, options).runInContext(sandbox, options),
  /** @type {(code: string, sandbox?: object, options?: object) => unknown} */
  runInNewContext: (code, sandbox, options) =>
    new Script(code, options).runInNewContext(sandbox, options),
};
require('internal/modules/missing').addMissing(module.exports, 'vm');

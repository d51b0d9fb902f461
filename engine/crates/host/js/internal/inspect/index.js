// `util.inspect`: walks a value, and leaves the wording to outline.js and the lines to layout.js.
'use strict';

const native = require('internal/native');
const { arrange } = require('internal/inspect/layout');
const { outline, prefix } = require('internal/inspect/outline');
const { escape, numberText, quote, showPrimitive } = require('internal/inspect/primitives');
const { colored, colors, plain, styles } = require('internal/inspect/style');

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');

const defaultOptions = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

/** @typedef {typeof defaultOptions & { stylize: import('./style').Stylize }} Options */

/** @type {(value: object, constructor: Function) => boolean} */
function isInstance(value, constructor) {
  try {
    return value instanceof constructor;
  } catch {
    return false;
  }
}

/** @type {(value: object, kind: string, showHidden: boolean) => PropertyKey[]} */
function keysToShow(value, kind, showHidden) {
  const isIndexed = kind === 'Array' || kind === 'TypedArray' || kind === 'String';
  const keys = isIndexed ? native.namedKeys(value) : Reflect.ownKeys(value);
  if (showHidden) return keys;
  // Asking about an export that is not yet initialised would throw.
  if (kind === 'Module') return keys.filter((key) => typeof key === 'string');
  return keys.filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
}

class Inspector {
  /** @type {object[]} The objects that are being shown, outermost first. */
  path = [];
  /** @type {Map<object, number> | undefined} The number of each object that contains itself. */
  references;
  level = 0;
  /** The level of the object that was opened last. */
  latestLevel = 0;
  indent = 0;

  /** @param {Options} options */
  constructor(options) {
    this.options = options;
  }

  /** @type {(text: string) => string} */
  indented(text) {
    return this.indent === 0 ? text : text.replaceAll('\n', `\n${' '.repeat(this.indent)}`);
  }

  /** @type {(value: unknown, indent?: number) => string} Shows a value inside the current one. */
  child(value, indent = 2) {
    this.indent += indent;
    this.level++;
    try {
      return this.show(value);
    } finally {
      this.level--;
      this.indent -= indent;
    }
  }

  /** @type {(value: any) => string} */
  show(value) {
    const { options } = this;
    if (Object(value) !== value) return showPrimitive(value, options, this.indent);
    const receiver = value;
    for (let parts; (parts = native.proxyParts(value)); value = parts[0]) {
      if (parts[0] === null) return options.stylize('<Revoked Proxy>', 'special');
      if (options.showProxy) return this.showProxy(parts);
    }
    const custom = options.customInspect && value[CUSTOM];
    if (
      typeof custom === 'function' &&
      custom !== inspect &&
      value.constructor?.prototype !== value
    ) {
      const depth = options.depth === null ? null : options.depth - this.level;
      const result = custom.call(receiver, depth, { ...options }, inspect);
      if (result !== receiver)
        return typeof result === 'string' ? this.indented(result) : this.show(result);
    }
    if (!this.path.includes(value)) return this.showObject(value);
    this.references ??= new Map();
    if (!this.references.has(value)) this.references.set(value, this.references.size + 1);
    return options.stylize(`[Circular *${this.references.get(value)}]`, 'special');
  }

  /** @type {() => boolean} */
  isTooDeep() {
    return this.options.depth !== null && this.level > this.options.depth;
  }

  /** @type {(parts: object[]) => string} */
  showProxy(parts) {
    if (this.isTooDeep()) return this.options.stylize('Proxy [Array]', 'special');
    const entries = parts.map((part) => this.child(part));
    const height = this.latestLevel - this.level - 1;
    return arrange(
      { label: '', open: 'Proxy [', close: ']', entries, height },
      this.options,
      this.indent,
    );
  }

  /** @type {(value: object) => string | null} */
  constructorName(value) {
    for (let holder = value; holder !== null; holder = Object.getPrototypeOf(holder)) {
      const constructor = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
      if (
        typeof constructor === 'function' &&
        constructor.name !== '' &&
        isInstance(value, constructor)
      ) {
        return String(constructor.name);
      }
    }
    const prototype = Object.getPrototypeOf(value);
    if (prototype === null) return null;
    if (this.isTooDeep()) return 'Object <Complex prototype>';
    return `Object <${this.constructorName(prototype) ?? inspect(prototype, { ...this.options, customInspect: false, depth: -1 })}>`;
  }

  /** @type {(value: any) => string} */
  showObject(value) {
    const { options } = this;
    const kind = native.kindOf(value);
    const name = this.constructorName(value);
    let tag = value[Symbol.toStringTag];
    const keys = keysToShow(value, kind, options.showHidden);
    if (typeof tag !== 'string' || tag === name || keys.includes(Symbol.toStringTag)) tag = '';
    const subject = { value, name, tag, keys, inspector: this };
    const { label = '', style, open = '{', close = '}', isList, contents } = outline(kind, subject);

    if (subject.keys.length === 0 && label) return options.stylize(label, style);
    const isEmpty =
      !contents ||
      ((isList || kind === 'Map' || kind === 'Set') && (value.length ?? value.size) === 0);
    if (subject.keys.length === 0 && isEmpty) return open + close;
    if (this.isTooDeep()) {
      if (kind === 'RegExp') return options.stylize(label, style);
      const short = prefix(subject, kind === 'Array' ? kind : 'Object').trimEnd();
      return options.stylize(name === null ? short : `[${short}]`, 'special');
    }

    this.path.push(value);
    this.latestLevel = this.level;
    const entries = contents?.() ?? [];
    const properties = subject.keys.map((key) => this.property(value, key, isList));
    this.path.pop();

    const order = options.sorted === true ? undefined : options.sorted;
    if (options.sorted && isList) properties.sort(order);
    const block = {
      label,
      open,
      close,
      entries: entries.concat(properties),
      list: isList && value,
      height: this.latestLevel - this.level,
    };
    if (options.sorted && !isList) block.entries.sort(order);
    if (this.references?.has(value)) {
      const mark = options.stylize(`<ref *${this.references.get(value)}>`, 'special');
      if (options.compact === true) block.open = `${mark} ${open}`;
      else block.label = label ? `${mark} ${label}` : mark;
    }
    return arrange(block, options, this.indent);
  }

  /** @type {(owner: object, key: PropertyKey) => PropertyDescriptor | undefined} */
  static describe(owner, key) {
    try {
      return Object.getOwnPropertyDescriptor(owner, key) ?? { value: owner[key], enumerable: true };
    } catch (error) {
      if (native.kindOf(owner) !== 'Module') throw error;
    }
  }

  /** @type {(owner: object, key: PropertyKey, indent: number) => string} */
  propertyValue(owner, key, indent) {
    const { stylize, getters } = this.options;
    const descriptor = Inspector.describe(owner, key);
    if (!descriptor) return stylize('<uninitialized>', 'special');
    const { value, get, set } = descriptor;
    if (!get) return set ? stylize('[Setter]', 'special') : this.child(value, indent);
    const type = set ? 'Getter/Setter' : 'Getter';
    if (getters !== true && getters !== (set ? 'set' : 'get'))
      return stylize(`[${type}]`, 'special');
    let shown;
    try {
      const result = get.call(owner);
      shown = this.child(result);
      if (result !== null && typeof result === 'object')
        return `${stylize(`[${type}]`, 'special')} ${shown}`;
    } catch (error) {
      shown = `<Inspection threw (${error.message})>`;
    }
    return `${stylize(`[${type}:`, 'special')} ${shown}${stylize(']', 'special')}`;
  }

  /** @type {(owner: object, key: PropertyKey) => string} */
  propertyName(owner, key) {
    const { stylize } = this.options;
    if (typeof key === 'symbol') return `[${stylize(escape(key.toString()), 'symbol')}]`;
    if (key === '__proto__') return "['__proto__']";
    if (Inspector.describe(owner, key)?.enumerable === false) return `[${escape(key)}]`;
    return /^[a-zA-Z_]\w*$/.test(key) ? stylize(key, 'name') : stylize(quote(key), 'string');
  }

  /** @type {(owner: object, key: PropertyKey, isList?: boolean) => string} */
  property(owner, key, isList) {
    const hangs = this.options.compact === true && !isList;
    const shown = this.propertyValue(owner, key, hangs ? 3 : 2);
    const gap =
      hangs && shown.length > this.options.breakLength ? `\n${' '.repeat(this.indent + 3)}` : ' ';
    return `${this.propertyName(owner, key)}:${gap}${shown}`;
  }
}

/** @type {(value: unknown, given?: Partial<Options> | boolean, depth?: number | null, colors?: boolean) => string} */
function inspect(value, given, depth, colors) {
  const isPlainNumber =
    typeof value === 'number' &&
    !(given?.colors ?? colors ?? defaultOptions.colors) &&
    !(given?.numericSeparator ?? defaultOptions.numericSeparator) &&
    !given?.stylize;
  if (isPlainNumber) return numberText(value);
  const options = { stylize: plain, ...defaultOptions };
  if (depth !== undefined) options.depth = depth;
  if (colors !== undefined) options.colors = colors;
  Object.assign(options, typeof given === 'boolean' ? { showHidden: given } : given);
  if (options.colors) options.stylize = colored;
  options.maxArrayLength = Math.max(options.maxArrayLength ?? Infinity, 0);
  options.maxStringLength ??= Infinity;
  return new Inspector(options).show(value);
}

Object.assign(inspect, { custom: CUSTOM, colors, styles });
Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaultOptions,
  set: (options) => Object.assign(defaultOptions, options),
});

module.exports = { inspect };

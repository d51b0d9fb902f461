// What inspect says of each kind of object before its properties: `Map(2) {`, `[class A]`.
'use strict';

const native = require('internal/native');
const { more, showPrimitive } = require('internal/inspect/primitives');
const { plain } = require('internal/inspect/style');

/**
 * @typedef {object} Subject
 * @property {any} value
 * @property {string | null} name Its constructor's, or null without a prototype.
 * @property {string} tag Its `Symbol.toStringTag`, if that says something new.
 * @property {PropertyKey[]} keys The properties to show. An outliner may change them.
 * @property {import('./index').Inspector} inspector
 *
 * @typedef {object} Outline
 * @property {string} [label] Stands alone if there is nothing else to show.
 * @property {string} [style] The colour of a label that stands alone.
 * @property {string} [open]
 * @property {string} [close]
 * @property {boolean} [isList]
 * @property {() => string[]} [contents] The entries that come before the properties.
 *
 * @typedef {(subject: Subject) => Outline} Outliner
 */

const TypedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);
/** @type {(prototype: object, key: PropertyKey, value: object) => any} Ignores overrides. */
const read = (prototype, key, value) => Reflect.get(prototype, key, value);

/** @type {(subject: Subject, fallback: string, size?: string) => string} */
function prefix({ name, tag }, fallback, size = '') {
  const head = name === null ? `[${fallback}${size}: null prototype] ` : `${name}${size} `;
  return tag && tag !== (name ?? fallback) ? `${head}[${tag}] ` : head;
}

/** @type {(subject: Subject) => string[]} */
function elements({ value, inspector }) {
  const entries = [];
  let indices;
  let passed = 0;
  let index = 0;
  while (index < value.length && entries.length < inspector.options.maxArrayLength) {
    if (Object.hasOwn(value, index)) {
      entries.push(inspector.propertyValue(value, index++, 2));
      continue;
    }
    // A sparse array may be far longer than it is worth walking.
    indices ??= Object.keys(value).filter((key) => `${key >>> 0}` === key);
    while (Number(indices[passed]) <= index) passed++;
    const holes = Math.min(indices[passed] ?? Infinity, value.length) - index;
    entries.push(
      inspector.options.stylize(`<${holes} empty item${holes > 1 ? 's' : ''}>`, 'undefined'),
    );
    index += holes;
  }
  if (index < value.length) entries.push(more(value.length - index, 'item'));
  return entries;
}

/** @type {(items: Iterable<any>, size: number, inspector: import('./index').Inspector, show: (item: any) => string) => string[]} */
function firstItems(items, size, inspector, show) {
  const entries = [];
  for (const item of items) {
    if (entries.length >= inspector.options.maxArrayLength) break;
    entries.push(show(item));
  }
  if (entries.length < size) entries.push(more(size - entries.length, 'item'));
  return entries;
}

/** @type {Outliner} */
function outlineArray(subject) {
  const { value, name, tag } = subject;
  const head = name === 'Array' && !tag ? '' : prefix(subject, 'Array', `(${value.length})`);
  return { open: `${head}[`, close: ']', isList: true, contents: () => elements(subject) };
}

/** @type {Outliner} */
function outlineTypedArray(subject) {
  const { value, inspector } = subject;
  const length = read(TypedArrayPrototype, 'length', value);
  const type = read(TypedArrayPrototype, Symbol.toStringTag, value);
  const hidden = inspector.options.showHidden
    ? ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset', 'buffer']
    : [];
  const contents = () => [
    ...firstItems(TypedArrayPrototype.values.call(value), length, inspector, (item) =>
      inspector.child(item),
    ),
    ...hidden.map((key) => `[${key}]: ${inspector.child(value[key])}`),
  ];
  return { open: `${prefix(subject, type, `(${length})`)}[`, close: ']', isList: true, contents };
}

/** @type {(Collection: MapConstructor | SetConstructor) => Outliner} */
const outlineCollection =
  ({ prototype, name }) =>
  (subject) => {
    const { value, inspector } = subject;
    const size = read(prototype, 'size', value);
    const show =
      name === 'Set'
        ? ([item]) => inspector.child(item)
        : ([key, item]) => `${inspector.child(key)} => ${inspector.child(item)}`;
    const contents = () => firstItems(prototype.entries.call(value), size, inspector, show);
    return { open: `${prefix(subject, name, `(${size})`)}{`, contents };
  };

/** @type {(collection: string) => Outliner} */
const outlineIterator =
  (collection) =>
  ({ value, inspector }) => {
    const [items, arePairs] = native.iteratorPreview(value);
    const contents = () =>
      firstItems(items, items.length, inspector, (item) => inspector.child(item));
    return { open: `[${collection} ${arePairs ? 'Entries' : 'Iterator'}] {`, contents };
  };

/** @type {(subject: Subject) => string} */
function classLabel({ value, name, tag }) {
  let label = `class ${(Object.hasOwn(value, 'name') && value.name) || '(anonymous)'}`;
  if (name !== 'Function' && name !== null) label += ` [${name}]`;
  if (tag) label += ` [${tag}]`;
  const parent = name === null ? '[null prototype]' : Object.getPrototypeOf(value).name;
  return parent ? `[${label} extends ${parent}]` : `[${label}]`;
}

/** @type {Outliner} */
function outlineFunction(subject) {
  const { value, name, tag } = subject;
  const type = native.functionKind(value);
  if (type === 'class') return { label: classLabel(subject), style: 'special' };
  const own = value.name === '' ? ' (anonymous)' : `: ${String(value.name)}`;
  let label = `[${type}${name === null ? ' (null prototype)' : ''}${own}]`;
  if (name !== type && name !== null) label += ` ${name}`;
  return { label: tag ? `${label} [${tag}]` : label, style: 'special' };
}

/** @type {(stack: string, subject: Subject) => string} Names the subclass that the stack does not. */
function withClassName(stack, subject) {
  const { value, name } = subject;
  let shown = value.name == null ? (name ?? 'Error') : String(value.name);
  if (name === null) shown = /^(\w*Error)\b/.exec(stack)?.[1] ?? '';
  else if (
    !shown.endsWith('Error') ||
    !stack.startsWith(shown) ||
    !/^[:\n]?$/.test(stack.charAt(shown.length))
  )
    return stack;
  const actual = prefix(subject, name === null ? shown || 'Error' : 'Error').trimEnd();
  if (actual === shown) return stack;
  return (actual.includes(shown) ? actual : `${actual} [${shown}]`) + stack.slice(shown.length);
}

/** @type {Outliner} */
function outlineError(subject) {
  const { value, inspector } = subject;
  let stack = value.stack ? String(value.stack) : Error.prototype.toString.call(value);
  if (!inspector.options.showHidden) {
    const isInStack = (key) =>
      ['name', 'message', 'stack'].includes(key) && stack.includes(String(value[key]));
    subject.keys = subject.keys.filter((key) => !isInStack(key));
  }
  if ('cause' in value && !subject.keys.includes('cause')) subject.keys.push('cause');
  if (Array.isArray(value.errors) && !subject.keys.includes('errors')) subject.keys.push('errors');
  stack = withClassName(stack, subject);
  const messageAt = typeof value.message === 'string' ? stack.indexOf(value.message) : -1;
  const hasFrames = stack.includes(
    '\n    at',
    messageAt > 0 ? messageAt + value.message.length : 0,
  );
  return { label: inspector.indented(hasFrames ? stack : `[${stack}]`) };
}

/** @type {(type: string, text: (value: any) => string) => Outliner} */
const outlineText = (type, text) => (subject) => {
  const head = prefix(subject, type);
  return {
    label: (head === `${type} ` ? '' : head) + text(subject.value),
    style: type.toLowerCase(),
  };
};

/** @type {(Wrapper: Function) => Outliner} */
const outlineWrapper =
  ({ prototype, name: type }) =>
  ({ value, name, tag, inspector }) => {
    const options = { ...inspector.options, stylize: plain };
    const subclass = name === type ? '' : ` (${name ?? 'null prototype'})`;
    const label = `[${type}${subclass}: ${showPrimitive(prototype.valueOf.call(value), options, 0)}]`;
    return { label: tag ? `${label} [${tag}]` : label, style: type.toLowerCase() };
  };

/** @type {Outliner} */
function outlineArrayBuffer(subject) {
  const { value, inspector } = subject;
  const { stylize, maxArrayLength } = inspector.options;
  subject.keys.unshift('byteLength');
  const contents = () => {
    if (value.detached) return [stylize('(detached)', 'special')];
    const bytes = new Uint8Array(value);
    const hex = Array.from(bytes.subarray(0, maxArrayLength), (byte) =>
      byte.toString(16).padStart(2, '0'),
    );
    if (hex.length < bytes.length) hex.push(more(bytes.length - hex.length, 'byte'));
    return [`${stylize('[Uint8Contents]', 'special')}: <${hex.join(' ')}>`];
  };
  return { open: `${prefix(subject, 'ArrayBuffer')}{`, contents };
}

/** @type {Outliner} */
function outlinePromise(subject) {
  const { value, inspector } = subject;
  const [state, result] = native.promiseState(value);
  const mark = inspector.options.stylize(`<${state}>`, 'special');
  const contents = () => [
    state === 'pending' ? mark : (state === 'rejected' ? `${mark} ` : '') + inspector.child(result),
  ];
  return { open: `${prefix(subject, 'Promise')}{`, contents };
}

/** @type {(type: string) => Outliner} */
const outlineWeak = (type) => (subject) => ({
  open: `${prefix(subject, type)}{`,
  contents: () => [subject.inspector.options.stylize('<items unknown>', 'special')],
});

/** @type {Outliner} */
function outlineObject(subject) {
  if (subject.value instanceof Error) return outlineError(subject);
  const isPlain = subject.name === 'Object' && !subject.tag;
  return { open: isPlain ? '{' : `${prefix(subject, 'Object')}{` };
}

/** @type {Record<string, Outliner>} By `native.kindOf`. */
const OUTLINERS = {
  __proto__: null,
  Array: outlineArray,
  Arguments: () => ({ open: '[Arguments] {' }),
  TypedArray: outlineTypedArray,
  Map: outlineCollection(Map),
  Set: outlineCollection(Set),
  MapIterator: outlineIterator('Map'),
  SetIterator: outlineIterator('Set'),
  Function: outlineFunction,
  Error: outlineError,
  RegExp: outlineText(
    'RegExp',
    (value) => `/${read(RegExp.prototype, 'source', value)}/${new RegExp(value).flags}`,
  ),
  Date: outlineText('Date', (value) =>
    Number.isNaN(Date.prototype.getTime.call(value))
      ? 'Invalid Date'
      : Date.prototype.toISOString.call(value),
  ),
  Boolean: outlineWrapper(Boolean),
  Number: outlineWrapper(Number),
  String: outlineWrapper(String),
  Symbol: outlineWrapper(Symbol),
  BigInt: outlineWrapper(BigInt),
  ArrayBuffer: outlineArrayBuffer,
  SharedArrayBuffer: outlineArrayBuffer,
  DataView(subject) {
    subject.keys.unshift('byteLength', 'byteOffset', 'buffer');
    return { open: `${prefix(subject, 'DataView')}{` };
  },
  Promise: outlinePromise,
  WeakMap: outlineWeak('WeakMap'),
  WeakSet: outlineWeak('WeakSet'),
  WeakRef: (subject) => ({
    open: `${prefix(subject, 'WeakRef')}{`,
    contents: () => [subject.inspector.child(WeakRef.prototype.deref.call(subject.value))],
  }),
  Module: (subject) => ({ open: `${prefix(subject, 'Module')}{` }),
};

/** @type {(kind: string, subject: Subject) => Outline} */
const outline = (kind, subject) => (OUTLINERS[kind] ?? outlineObject)(subject);

module.exports = { outline, prefix };

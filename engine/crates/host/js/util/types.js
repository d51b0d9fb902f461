// `node:util/types`.
'use strict';

const { kindOf, functionKind } = require('internal/native');

/** @typedef {(value: any) => boolean} Test */

/** @type {(...kinds: string[]) => Test} */
const is =
  (...kinds) =>
  (value) =>
    kinds.includes(kindOf(value));

/** @type {Record<string, Test>} */
const types = {
  isAnyArrayBuffer: is('ArrayBuffer', 'SharedArrayBuffer'),
  isArgumentsObject: is('Arguments'),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: (value) =>
    kindOf(value) === 'Function' && functionKind(value).startsWith('Async'),
  isGeneratorFunction: (value) =>
    kindOf(value) === 'Function' && functionKind(value).includes('Generator'),
  isBoxedPrimitive: is('Boolean', 'Number', 'String', 'Symbol', 'BigInt'),
  isGeneratorObject: is('Generator'),
  isModuleNamespaceObject: is('Module'),
  isNativeError: is('Error'),
  // No value of this engine is one of these.
  isExternal: is(),
  isKeyObject: is(),
  isCryptoKey: is(),
};
for (const kind of 'ArrayBuffer SharedArrayBuffer DataView Date Map MapIterator Promise Proxy RegExp Set SetIterator TypedArray WeakMap WeakSet'.split(
  ' ',
)) {
  types[`is${kind}`] = is(kind);
}
for (const kind of ['Boolean', 'Number', 'String', 'Symbol', 'BigInt'])
  types[`is${kind}Object`] = is(kind);
for (const type of 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64'.split(
  ' ',
)) {
  types[`is${type}Array`] = (value) =>
    kindOf(value) === 'TypedArray' && value[Symbol.toStringTag] === `${type}Array`;
}

module.exports = types;

// `node:module`.
'use strict';

const { defineMissing } = require('internal/errors');
const { Module } = require('internal/modules/commonjs');

/** @type {() => { status: number }} The engine has its own cache, which is on unless turned off. */
Module.enableCompileCache = () => ({ status: 2 });
/** @type {() => void} That cache is written as the run ends. */
Module.flushCompileCache = () => {};
Module.wrapper = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];
/** @type {(source: string) => string} */
Module.wrap = (source) => Module.wrapper[0] + source + Module.wrapper[1];
defineMissing(
  Module,
  'module',
  'register registerHooks runMain findSourceMap findPackageJSON SourceMap stripTypeScriptTypes syncBuiltinESMExports',
);

module.exports = Module;

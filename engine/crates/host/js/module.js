// `node:module`.
'use strict';

const { defineMissing } = require('internal/errors');
const { Module } = require('internal/modules/commonjs');

/** @type {() => { status: number }} The engine has its own cache, which is on unless turned off. */
Module.enableCompileCache = () => ({ status: 2 });
defineMissing(
  Module,
  'module',
  'register registerHooks findSourceMap findPackageJSON SourceMap stripTypeScriptTypes syncBuiltinESMExports',
);

module.exports = Module;

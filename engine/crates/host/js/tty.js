// `node:tty`.
'use strict';

const { defineLazy } = require('internal/lazy');
const native = require('internal/native');
const { WriteStream } = require('internal/stdio');

/** @type {(fd: number) => boolean} */
const isatty = (fd) => Number.isInteger(fd) && native.isTerminal(fd);

module.exports = { isatty, WriteStream };
defineLazy(module.exports, 'ReadStream', () => require('internal/stdin').ReadStream);

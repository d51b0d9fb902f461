// `node:tty`.
'use strict';

const native = require('internal/native');
const { ReadStream, WriteStream } = require('internal/stdio');

/** @type {(fd: number) => boolean} */
const isatty = (fd) => Number.isInteger(fd) && native.isTerminal(fd);

module.exports = { isatty, ReadStream, WriteStream };

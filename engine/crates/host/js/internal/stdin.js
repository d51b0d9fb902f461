// `process.stdin`.
'use strict';

const { Buffer } = require('buffer');
const { checked, missingFunction } = require('internal/errors');
const { idleTime, queueCompletion } = require('internal/loop');
const native = require('internal/native');
const { TERMINAL_PROPERTIES } = require('internal/stdio');
const { Readable } = require('stream');

class ReadStream extends Readable {
  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
  }

  _read() {
    queueCompletion(() => this.#readChunk());
  }

  #readChunk() {
    const state = this._readableState;
    // A paused stream must not keep the program alive. It asks again when it is resumed.
    if (state.destroyed || (state.paused && !state.readableListening))
      return void (state.reading = false);
    // Waiting for input must not hold timers up.
    if (!native.waitForInput(this.fd, idleTime())) return this._read();
    const buffer = Buffer.allocUnsafe(1 << 16);
    const count = checked(native.read(this.fd, buffer), 'read');
    this.push(count > 0 ? Buffer.from(buffer.subarray(0, count)) : null);
  }
}
Object.defineProperties(ReadStream.prototype, TERMINAL_PROPERTIES);
ReadStream.prototype.setRawMode = missingFunction('process.stdin.setRawMode');

module.exports = { ReadStream, stdin: new ReadStream(0) };

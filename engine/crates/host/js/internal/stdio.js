// `process.stdout` and `stderr`. Writes are synchronous, so nothing is lost on exit.
'use strict';

const EventEmitter = require('events');
const { checked, invalidType } = require('internal/errors');
const { queueTick } = require('internal/loop');
const native = require('internal/native');

/** @type {(name: string, get: (stream: any) => unknown) => PropertyDescriptorMap} */
const overridable = (name, get) => ({
  [name]: {
    get() {
      return get(this);
    },
    set(value) {
      Object.defineProperty(this, name, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    },
    configurable: true,
  },
});

// Asked each time, since a snapshot may be resumed with other streams.
const TERMINAL_PROPERTIES = {
  ...overridable('isTTY', ({ fd }) => native.isTerminal(fd) || undefined),
  ...overridable('columns', ({ fd }) => native.terminalSize(fd)?.[0]),
  ...overridable('rows', ({ fd }) => native.terminalSize(fd)?.[1]),
};

class WriteStream extends EventEmitter {
  writable = true;
  /** Tells `pipe` to leave it open. */
  _isStdio = true;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
  }

  /** @type {(chunk: string | Uint8Array, encoding?: string | Function, callback?: Function) => boolean} */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') callback = encoding;
    if (typeof chunk !== 'string' && !ArrayBuffer.isView(chunk)) {
      throw invalidType(
        'chunk',
        'of type string or an instance of Buffer, TypedArray, or DataView',
        chunk,
      );
    }
    if (typeof chunk === 'string' && typeof encoding === 'string')
      chunk = require('buffer').Buffer.from(chunk, encoding);
    checked(native.write(this.fd, chunk), 'write');
    if (typeof callback === 'function') queueTick(callback);
    return true;
  }

  /** @type {(...args: unknown[]) => this} The descriptor stays open. */
  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (args[0] != null) this.write(...args);
    queueTick(() => this.emit('finish'));
    return this;
  }

  /** Writes are never held back, so there is nothing to gather. */
  cork() {}

  uncork() {}

  /** @type {(env?: Record<string, string>) => number} Bits of colour. */
  getColorDepth(env = require('process').env) {
    if (env.FORCE_COLOR !== undefined)
      return { '': 4, 1: 4, true: 4, 2: 8, 3: 24 }[env.FORCE_COLOR] ?? 1;
    if (env.NO_COLOR || env.NODE_DISABLE_COLORS || env.TERM === 'dumb' || !this.isTTY) return 1;
    if (env.COLORTERM === 'truecolor' || env.COLORTERM === '24bit') return 24;
    return env.TERM?.includes('256') ? 8 : 4;
  }

  /** @type {(count?: number) => boolean} */
  hasColors(count) {
    return (typeof count === 'number' ? count : 16) <= 2 ** this.getColorDepth();
  }

  /** @type {(direction: number) => boolean} */
  clearLine(direction) {
    return this.write(`\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`);
  }

  /** @type {(x: number, y?: number) => boolean} */
  cursorTo(x, y) {
    return this.write(typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`);
  }
}
Object.defineProperties(WriteStream.prototype, TERMINAL_PROPERTIES);

module.exports = {
  TERMINAL_PROPERTIES,
  WriteStream,
  stdout: new WriteStream(1),
  stderr: new WriteStream(2),
};

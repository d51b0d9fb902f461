// `process.stdin`, `stdout` and `stderr`. Writes are synchronous, so nothing is lost on exit.
'use strict';

const EventEmitter = require('events');
const { checked, invalidType, missingFunction } = require('internal/errors');
const { queueCompletion, queueTick } = require('internal/loop');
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

class Stream extends EventEmitter {
  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
  }
}
// Asked each time, since a snapshot may be resumed with other streams.
Object.defineProperties(Stream.prototype, {
  ...overridable('isTTY', ({ fd }) => native.isTerminal(fd) || undefined),
  ...overridable('columns', ({ fd }) => native.terminalSize(fd)?.[0]),
  ...overridable('rows', ({ fd }) => native.terminalSize(fd)?.[1]),
});

class WriteStream extends Stream {
  writable = true;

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

class ReadStream extends Stream {
  readable = true;
  #isFlowing = false;
  #isReading = false;
  /** @type {import('string_decoder').StringDecoder | undefined} */
  #decoder;
  /** @type {(Buffer | string)[]} What a `readable` listener has yet to `read`. */
  #unread = [];

  /** @type {(encoding: string) => this} */
  setEncoding(encoding) {
    this.#decoder = new (require('string_decoder').StringDecoder)(encoding);
    return this;
  }

  /** @type {(name: string, listener: Function) => this} */
  on(name, listener) {
    super.on(name, listener);
    return name === 'data' || name === 'readable' ? this.resume() : this;
  }

  /** @type {() => this} */
  pause() {
    this.#isFlowing = false;
    return this;
  }

  /** @type {() => this} */
  resume() {
    this.#isFlowing = true;
    if (!this.#isReading && this.readable) queueCompletion(() => this.#readChunk());
    this.#isReading = true;
    return this;
  }

  /** @type {() => Buffer | string | null} */
  read() {
    return this.#unread.shift() ?? null;
  }

  /** @type {<T extends WriteStream>(destination: T) => T} */
  pipe(destination) {
    this.on('data', (chunk) => destination.write(chunk));
    return destination;
  }

  /** @type {() => AsyncGenerator<Buffer | string>} */
  async *[Symbol.asyncIterator]() {
    if (!this.readable) return;
    for await (const [chunk] of EventEmitter.on(this, 'data', { close: ['end'] })) yield chunk;
  }

  #readChunk() {
    this.#isReading = false;
    if (!this.#isFlowing) return;
    // Waiting for input must not hold timers up.
    if (!native.waitForInput(this.fd, require('internal/loop').idleTime()))
      return void this.resume();
    const buffer = require('buffer').Buffer.allocUnsafe(1 << 16);
    const bytes = buffer.subarray(0, checked(native.read(this.fd, buffer), 'read'));
    this.readable = bytes.length > 0;
    const chunk = (this.readable ? this.#decoder?.write(bytes) : this.#decoder?.end()) ?? bytes;
    this.resume();
    if (chunk.length > 0 && this.listenerCount('readable') > 0) this.#unread.push(chunk);
    if (chunk.length > 0) this.emit('data', chunk);
    this.emit('readable');
    if (!this.readable) for (const name of ['end', 'close']) this.emit(name);
  }
}
ReadStream.prototype.addListener = ReadStream.prototype.on;
ReadStream.prototype.setRawMode = missingFunction('process.stdin.setRawMode');

module.exports = {
  ReadStream,
  WriteStream,
  stdin: new ReadStream(0),
  stdout: new WriteStream(1),
  stderr: new WriteStream(2),
};

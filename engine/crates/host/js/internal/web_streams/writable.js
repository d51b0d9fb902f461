// `WritableStream`, with its writer.
'use strict';

const { invalidState } = require('internal/errors');
const { AbortController } = require('internal/web_events');

/** @type {() => PromiseWithResolvers<void>} Nobody has to wait for it. */
function optionalPromise() {
  const resolvers = Promise.withResolvers();
  resolvers.promise.catch(() => {});
  return resolvers;
}

/** Calls a sink's methods one after another. */
class Sink {
  /** @type {'open' | 'closing' | 'closed' | 'errored'} */
  state = 'open';
  size = 0;
  isLocked = false;
  ending = optionalPromise();
  /** @type {PromiseWithResolvers<void> | undefined} While the queue is full. */
  room;
  #aborter = new AbortController();
  /** Settles once all that was asked for so far is done. */
  #backlog;

  /** @param {Record<string, any>} sink @param {{ highWaterMark?: number, size?: Function }} strategy */
  constructor(sink, strategy) {
    this.sink = sink;
    this.mark = strategy.highWaterMark ?? 1;
    this.sizeOf = strategy.size ?? (() => 1);
    this.controller = { signal: this.#aborter.signal, error: (error) => this.fail(error) };
    this.#resize(0);
    this.#backlog = Promise.resolve(sink.start?.(this.controller)).catch((error) =>
      this.fail(error),
    );
  }

  /** @type {(change: number) => void} */
  #resize(change) {
    this.size += change;
    if (this.size >= this.mark) return void (this.room ??= optionalPromise());
    this.room?.resolve();
    this.room = undefined;
  }

  /** @type {(action: () => unknown) => Promise<void>} */
  #enqueue(action) {
    const done = this.#backlog.then(() =>
      this.state === 'errored' ? this.ending.promise : action(),
    );
    this.#backlog = done.catch((error) => this.fail(error));
    return done;
  }

  /** @type {(error: unknown) => void} */
  fail(error) {
    if (this.state === 'closed' || this.state === 'errored') return;
    this.state = 'errored';
    this.ending.reject(error);
    this.room?.reject(error);
  }

  /** @type {(chunk: unknown) => Promise<void>} */
  write(chunk) {
    if (this.state === 'errored') return this.ending.promise;
    if (this.state !== 'open') return Promise.reject(invalidState('WritableStream is closed'));
    const size = this.sizeOf(chunk);
    this.#resize(size);
    return this.#enqueue(async () => {
      await this.sink.write?.(chunk, this.controller);
      this.#resize(-size);
    });
  }

  /** @type {() => Promise<void>} */
  close() {
    if (this.state !== 'open') return Promise.reject(invalidState('WritableStream is closed'));
    this.state = 'closing';
    this.room?.resolve();
    return this.#enqueue(async () => {
      await this.sink.close?.();
      this.state = 'closed';
      this.ending.resolve();
    });
  }

  /** @type {(reason: unknown) => Promise<void>} */
  async abort(reason) {
    if (this.state === 'closed' || this.state === 'errored') return;
    this.#aborter.abort(reason);
    this.fail(reason);
    await this.#backlog;
    await this.sink.abort?.(reason);
  }
}

/** @type {(stream: WritableStream) => Sink} */
let unlockedSink;

class WritableStreamDefaultWriter {
  /** @type {Sink | undefined} */
  #sink;

  /** @param {WritableStream} stream */
  constructor(stream) {
    this.#sink = unlockedSink(stream);
    this.#sink.isLocked = true;
    this.closed = this.#sink.ending.promise;
  }

  /** @type {() => Promise<never>} */
  async #released() {
    throw invalidState('Writer is not bound to a WritableStream');
  }

  /** @type {number | null} */
  get desiredSize() {
    const { state, mark, size } = this.#sink;
    return state === 'errored' ? null : state === 'closed' ? 0 : mark - size;
  }

  /** @type {Promise<void>} */
  get ready() {
    if (!this.#sink) return this.#released();
    return this.#sink.state === 'errored'
      ? this.closed
      : (this.#sink.room?.promise ?? Promise.resolve());
  }

  /** @type {(chunk: unknown) => Promise<void>} */
  write(chunk) {
    return this.#sink?.write(chunk) ?? this.#released();
  }

  /** @type {() => Promise<void>} */
  close() {
    return this.#sink?.close() ?? this.#released();
  }

  /** @type {(reason?: unknown) => Promise<void>} */
  abort(reason) {
    return this.#sink?.abort(reason) ?? this.#released();
  }

  releaseLock() {
    if (this.#sink) this.#sink.isLocked = false;
    this.#sink = undefined;
  }
}

class WritableStream {
  #sink;

  static {
    unlockedSink = (stream) => {
      if (stream.locked) throw invalidState('WritableStream is locked');
      return stream.#sink;
    };
  }

  /** @param {object} sink @param {object} strategy */
  constructor(sink = {}, strategy = {}) {
    this.#sink = new Sink(sink, strategy);
  }

  /** @type {boolean} */
  get locked() {
    return this.#sink.isLocked;
  }

  /** @type {() => WritableStreamDefaultWriter} */
  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }

  /** @type {() => Promise<void>} */
  async close() {
    await unlockedSink(this).close();
  }

  /** @type {(reason?: unknown) => Promise<void>} */
  async abort(reason) {
    await unlockedSink(this).abort(reason);
  }
}

module.exports = { WritableStream, WritableStreamDefaultWriter };

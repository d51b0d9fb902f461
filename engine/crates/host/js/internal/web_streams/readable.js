// `ReadableStream`, with its default reader.
'use strict';

const { invalidState, defineMissing, unsupported } = require('internal/errors');

/** The chunks between a source and a reader. */
class Queue {
  /** @type {{ value: unknown, size: number }[]} */
  chunks = [];
  size = 0;
  /** @type {PromiseWithResolvers<IteratorResult<unknown>>[]} */
  reads = [];
  /** @type {'open' | 'closing' | 'closed' | 'errored'} */
  state = 'open';
  ending = Promise.withResolvers();
  isLocked = false;
  /** Whether `start` or `pull` has yet to settle, and whether more was wanted meanwhile. */
  #isBusy = false;
  #isOwed = false;

  /** @param {Record<string, any>} source @param {{ highWaterMark?: number, size?: Function }} strategy */
  constructor(source, strategy) {
    const isBytes = source.type === 'bytes';
    this.source = source;
    this.mark = strategy.highWaterMark ?? (isBytes ? 0 : 1);
    this.sizeOf = strategy.size ?? ((chunk) => (isBytes ? chunk.byteLength : 1));
    this.controller = new ReadableStreamDefaultController(this);
    this.ending.promise.catch(() => {});
    this.#isBusy = this.#isOwed = true;
    this.#await(source.start?.(this.controller));
  }

  /** @type {(work: unknown) => void} */
  #await(work) {
    const done = () => {
      this.#isBusy = false;
      if (this.#isOwed) this.pull();
    };
    Promise.resolve(work).then(done, (error) => this.fail(error));
  }

  pull() {
    const isWanted = this.state === 'open' && (this.reads.length > 0 || this.size < this.mark);
    if (this.#isBusy) return void (this.#isOwed ||= isWanted);
    this.#isOwed = false;
    this.#isBusy = isWanted;
    if (isWanted) this.#await(Promise.try(() => this.source.pull?.(this.controller)));
  }

  /** @type {() => Promise<IteratorResult<unknown>>} */
  read() {
    if (this.state === 'errored') return this.ending.promise;
    if (this.state === 'closed') return Promise.resolve({ value: undefined, done: true });
    const read = Promise.withResolvers();
    const chunk = this.chunks.shift();
    if (chunk) {
      this.size -= chunk.size;
      read.resolve({ value: chunk.value, done: false });
    } else this.reads.push(read);
    if (this.state === 'closing' && this.chunks.length === 0) this.close();
    else this.pull();
    return read.promise;
  }

  close() {
    Object.assign(this, { state: 'closed', chunks: [], size: 0 }).ending.resolve();
    for (const read of this.reads.splice(0)) read.resolve({ value: undefined, done: true });
  }

  /** @type {(error: unknown) => void} */
  fail(error) {
    if (this.state === 'closed' || this.state === 'errored') return;
    Object.assign(this, { state: 'errored', chunks: [] }).ending.reject(error);
    for (const read of this.reads.splice(0)) read.reject(error);
  }

  /** @type {(reason: unknown) => Promise<void>} */
  async cancel(reason) {
    if (this.state === 'closed' || this.state === 'errored') return this.ending.promise;
    this.close();
    await this.source.cancel?.(reason);
  }
}

class ReadableStreamDefaultController {
  #queue;

  /** @param {Queue} queue */
  constructor(queue) {
    this.#queue = queue;
  }

  /** @type {() => Queue} */
  #openQueue() {
    if (this.#queue.state !== 'open') throw invalidState('Controller is already closed');
    return this.#queue;
  }

  /** @type {number | null} */
  get desiredSize() {
    const { state, mark, size } = this.#queue;
    return state === 'errored' ? null : state === 'closed' ? 0 : mark - size;
  }

  /** @type {(value: unknown) => void} */
  enqueue(value) {
    const queue = this.#openQueue();
    if (queue.reads.length > 0) queue.reads.shift().resolve({ value, done: false });
    else {
      const size = queue.sizeOf(value);
      queue.chunks.push({ value, size });
      queue.size += size;
    }
    queue.pull();
  }

  close() {
    const queue = this.#openQueue();
    queue.state = 'closing';
    if (queue.chunks.length === 0) queue.close();
  }

  /** @type {(error: unknown) => void} */
  error(error) {
    this.#queue.fail(error);
  }
}

/** @type {(stream: ReadableStream) => Queue} */
let unlockedQueue;

class ReadableStreamDefaultReader {
  /** @type {Queue | undefined} */
  #queue;

  /** @param {ReadableStream} stream */
  constructor(stream) {
    this.#queue = unlockedQueue(stream);
    this.#queue.isLocked = true;
    this.closed = this.#queue.ending.promise;
  }

  /** @type {() => Promise<IteratorResult<unknown>>} */
  read() {
    return (
      this.#queue?.read() ?? Promise.reject(invalidState('The reader is not attached to a stream'))
    );
  }

  /** @type {(reason?: unknown) => Promise<void>} */
  cancel(reason) {
    return this.#queue?.cancel(reason) ?? this.read();
  }

  releaseLock() {
    if (!this.#queue) return;
    for (const read of this.#queue.reads.splice(0)) read.reject(invalidState('Releasing reader'));
    this.#queue.isLocked = false;
    this.#queue = undefined;
  }
}

class ReadableStream {
  #queue;

  static {
    unlockedQueue = (stream) => {
      if (stream.locked) throw invalidState('ReadableStream is locked');
      return stream.#queue;
    };
  }

  /** @param {object} source @param {object} strategy */
  constructor(source = {}, strategy = {}) {
    this.#queue = new Queue(source, strategy);
  }

  /** @type {(iterable: Iterable<unknown> | AsyncIterable<unknown>) => ReadableStream} */
  static from(iterable) {
    const iterator = (iterable[Symbol.asyncIterator] ?? iterable[Symbol.iterator]).call(iterable);
    const pull = async (controller) => {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(await value);
    };
    return new ReadableStream(
      { pull, cancel: (reason) => iterator.return?.(reason) },
      { highWaterMark: 0 },
    );
  }

  /** @type {boolean} */
  get locked() {
    return this.#queue.isLocked;
  }

  /** @type {(reason?: unknown) => Promise<void>} */
  async cancel(reason) {
    await unlockedQueue(this).cancel(reason);
  }

  /** @type {(options?: { mode?: string }) => ReadableStreamDefaultReader} */
  getReader(options) {
    if (options?.mode) throw unsupported('ReadableStreamBYOBReader');
    return new ReadableStreamDefaultReader(this);
  }

  /** @type {(target: WritableStream, options?: Record<string, any>) => Promise<void>} */
  async pipeTo(target, options) {
    const [reader, writer] = [this.getReader(), target.getWriter()];
    /** The first failure of either end, or of the signal, ends a wait for the other. */
    let interrupt;
    let failure;
    const fail = (error) => {
      failure ??= { error };
      interrupt?.(error);
    };
    const abort = () => fail(options.signal.reason);
    const unlessFailed = (start) =>
      new Promise((resolve, reject) => {
        interrupt = reject;
        if (failure) reject(failure.error);
        else start().then(resolve, reject);
      });
    reader.closed.catch(fail);
    writer.closed.catch(fail);
    if (options?.signal?.aborted) abort();
    options?.signal?.addEventListener('abort', abort);
    try {
      let written;
      for (;;) {
        await unlessFailed(() => writer.ready);
        const { done, value } = await unlessFailed(() => reader.read());
        if (done) break;
        (written = writer.write(value)).catch(fail);
      }
      await written;
      if (!options?.preventClose) await writer.close();
    } catch (error) {
      await Promise.allSettled([options?.preventAbort || writer.abort(error), options?.preventCancel || reader.cancel(error)]);
      throw error;
    } finally {
      options?.signal?.removeEventListener('abort', abort);
      reader.releaseLock();
      writer.releaseLock();
    }
  }

  /** @type {(pair: { readable: ReadableStream, writable: WritableStream }, options?: object) => ReadableStream} */
  pipeThrough({ readable, writable }, options) {
    if (this.locked || writable.locked) throw invalidState('The stream is locked');
    // A failure shows at the pair's other end.
    this.pipeTo(writable, options).catch(() => {});
    return readable;
  }

  /** @type {(options?: { preventCancel?: boolean }) => AsyncGenerator<unknown>} */
  async *values(options) {
    const reader = this.getReader();
    try {
      for (let next; !(next = await reader.read()).done;) yield next.value;
    } finally {
      if (!options?.preventCancel) await reader.cancel().catch(() => {});
      reader.releaseLock();
    }
  }
}
ReadableStream.prototype[Symbol.asyncIterator] = ReadableStream.prototype.values;
defineMissing(ReadableStream.prototype, 'ReadableStream', 'tee');

module.exports = { ReadableStream, ReadableStreamDefaultController, ReadableStreamDefaultReader };

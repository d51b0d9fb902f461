// `stream.Readable`.
'use strict';

const { Buffer } = require('buffer');
const { coded, invalidType } = require('internal/errors');
const { queueTick } = require('internal/loop');
const {
  Side,
  Stream,
  adoptOptions,
  construct,
  destroy,
  exposeState,
  fail,
  inherit,
  notImplemented,
} = require('internal/streams/lifecycle');

class ReadableState extends Side {
  /** @type {any[]} */
  buffer = [];
  /** @type {object[]} */
  pipes = [];
  /** @type {boolean | null} Null until something consumes the stream. */
  flowing = null;
  /** Whether `pause` was called last, rather than `resume`. */
  paused = false;
  readable = true;
  reading = false;
  ended = false;
  endEmitted = false;
  dataEmitted = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  readingMore = false;
  decoder = null;
  encoding = null;

  /** @param {Record<string, any>} [options] */
  constructor(options) {
    super(options, 'readable');
  }
}

/** @constructor @param {Record<string, any>} [options] */
function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  this._readableState = new ReadableState(options);
  if (options?.encoding) Readable.prototype.setEncoding.call(this, options.encoding);
  adoptOptions(this, options, ['read']);
  construct(this, () => startReading(this));
}
inherit(Readable, Stream);

/** @type {(stream: Readable) => void} */
function startReading(stream) {
  if (stream._readableState.needReadable) readAheadSoon(stream);
}

/** @type {(stream: Readable) => void} Fills the buffer up to its mark. */
function readAheadSoon(stream) {
  const state = stream._readableState;
  if (state.readingMore || !state.constructed) return;
  state.readingMore = true;
  queueTick(() => {
    const wantsMore = () =>
      state.length < state.highWaterMark || (state.flowing && state.length === 0);
    for (let before; before !== state.length && !state.ended && !state.reading && wantsMore();) {
      before = state.length;
      stream.read(0);
    }
    state.readingMore = false;
  });
}

/** @type {(stream: Readable) => void} */
function flow(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/** @type {(stream: Readable) => void} */
function announceReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit('readable');
    state.emittedReadable = false;
  }
  state.needReadable = !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

/** @type {(stream: Readable) => void} */
function announceReadableSoon(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (!state.emittedReadable) queueTick(announceReadable, stream);
  state.emittedReadable = true;
}

/** @type {(stream: any) => void} */
function announceEnd(stream) {
  const { _readableState: state, _writableState: other } = stream;
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit('end');
  if (stream.writable && stream.allowHalfOpen === false)
    queueTick(() => stream.writable && stream.end());
  else if (state.autoDestroy && (!other || other.finished || other.writable === false))
    stream.destroy();
}

/** @type {(state: ReadableState, chunk: any, first?: boolean) => void} */
function store(state, chunk, first) {
  state.length += state.objectMode ? 1 : chunk.length;
  if (first) state.buffer.unshift(chunk);
  else state.buffer.push(chunk);
}

/** @type {(stream: Readable) => void} */
function endOfInput(stream) {
  const state = stream._readableState;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) store(state, rest);
  state.ended = true;
  if (state.sync) return announceReadableSoon(stream);
  state.needReadable = false;
  state.emittedReadable = true;
  announceReadable(stream);
}

/** @type {(stream: Readable, chunk: unknown, first: boolean) => void} */
function deliver(stream, chunk, first) {
  const state = stream._readableState;
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount('data') > 0) {
    state.dataEmitted = true;
    stream.emit('data', chunk);
  } else {
    store(state, chunk, first);
    if (state.needReadable) announceReadableSoon(stream);
  }
}

/** @type {(stream: Readable, chunk: any, encoding: string | undefined, first: boolean) => boolean} */
function accept(stream, chunk, encoding, first) {
  const state = stream._readableState;
  if (!first || chunk === null) state.reading = false;
  if (chunk === null) {
    endOfInput(stream);
    return false;
  }
  let error;
  if (!state.objectMode) {
    encoding ||= state.defaultEncoding;
    chunk ??= '';
    if (typeof chunk === 'string') {
      if (encoding !== state.encoding) chunk = Buffer.from(chunk, encoding);
    } else if (!ArrayBuffer.isView(chunk))
      error = invalidType(
        'chunk',
        'of type string or an instance of Buffer, TypedArray, or DataView',
        chunk,
      );
    else if (!Buffer.isBuffer(chunk))
      chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  }
  const isEmpty = () => !state.objectMode && chunk.length === 0;
  if (!first && state.ended && !isEmpty())
    error ??= coded(Error, 'ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF');
  if (first && state.endEmitted && !isEmpty())
    error ??= coded(
      Error,
      'ERR_STREAM_UNSHIFT_AFTER_END_EVENT',
      'stream.unshift() after end event',
    );
  if (error) fail(stream, error);
  if (error || state.destroyed || state.errored) return false;
  if (state.decoder && typeof chunk !== 'string')
    chunk = first ? chunk.toString(state.encoding) : state.decoder.write(chunk);
  if (!isEmpty()) deliver(stream, chunk, first);
  readAheadSoon(stream);
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

/** @type {(state: ReadableState, wanted: number | undefined) => number} */
function available(state, wanted) {
  if (wanted <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (wanted === undefined) return state.flowing ? state.buffer[0].length : state.length;
  if (wanted <= state.length) return wanted;
  return state.ended ? state.length : 0;
}

/** @type {(state: ReadableState, count: number) => unknown} */
function take(state, count) {
  const { buffer } = state;
  state.length -= count;
  if (state.objectMode || buffer[0].length === count) return buffer.shift();
  const parts = [];
  for (let missing = count; missing > 0; missing -= parts.at(-1).length) {
    if (buffer[0].length <= missing) parts.push(buffer.shift());
    else {
      parts.push(buffer[0].slice(0, missing));
      buffer[0] = buffer[0].slice(missing);
    }
  }
  if (parts.length === 1) return parts[0];
  return state.decoder ? parts.join('') : Buffer.concat(parts, count);
}

/** @type {(stream: Readable) => void} */
function callRead(stream) {
  const state = stream._readableState;
  state.reading = state.sync = true;
  state.needReadable ||= state.length === 0;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.sync = false;
}

/** @type {(stream: Readable) => void} After `readable` listeners have gone. */
function reconsiderFlow(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (stream.listenerCount('data') > 0 || (state.resumeScheduled && !state.paused)) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

Object.assign(Readable.prototype, {
  destroy,

  /** @type {(error: Error | null, done: Function) => void} */
  _destroy: (error, done) => done(error),

  _read() {
    throw notImplemented('_read');
  },

  /** @type {(chunk: unknown, encoding?: string) => boolean} */
  push(chunk, encoding) {
    return accept(this, chunk, encoding, false);
  },

  /** @type {(chunk: unknown, encoding?: string) => boolean} */
  unshift(chunk, encoding) {
    return accept(this, chunk, encoding, true);
  },

  /** @type {(size?: number) => unknown} */
  read(size) {
    const state = this._readableState;
    const wanted = Number.isNaN(Number.parseInt(size)) ? undefined : Number.parseInt(size);
    if (wanted > state.highWaterMark) state.highWaterMark = 2 ** Math.ceil(Math.log2(wanted));
    if (wanted !== 0) state.emittedReadable = false;
    const isFull = state.length > 0 && state.length >= state.highWaterMark;
    if (wanted === 0 && state.needReadable && (isFull || (state.ended && state.length > 0))) {
      announceReadableSoon(this);
      return null;
    }
    let count = available(state, wanted);
    const isLow =
      state.needReadable || state.length === 0 || state.length - count < state.highWaterMark;
    if (
      isLow &&
      !(state.ended || state.reading || state.destroyed || state.errored) &&
      state.constructed
    ) {
      callRead(this);
      count = available(state, wanted);
    }
    const chunk = count > 0 ? take(state, count) : null;
    if (count === 0 && !state.ended) state.needReadable = state.length <= state.highWaterMark;
    if (state.length === 0 && !state.ended) state.needReadable = true;
    else if (state.length === 0 && !state.endEmitted) queueTick(announceEnd, this);
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
      state.dataEmitted = true;
      this.emit('data', chunk);
    }
    return chunk;
  },

  /** @type {(encoding: string) => Readable} */
  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new (require('string_decoder').StringDecoder)(encoding);
    state.encoding = state.decoder.encoding;
    const text = state.buffer
      .splice(0)
      .map((chunk) => state.decoder.write(chunk))
      .join('');
    state.length = 0;
    if (text) store(state, text);
    return this;
  },

  /** @type {(name: string | symbol, listener: Function) => Readable} */
  on(name, listener) {
    Stream.prototype.on.call(this, name, listener);
    const state = this._readableState;
    if (name === 'data' && state.flowing !== false) this.resume();
    if (name === 'readable' && !state.endEmitted && !state.readableListening) {
      state.readableListening = state.needReadable = true;
      state.flowing = state.emittedReadable = false;
      if (state.length > 0 || state.ended) announceReadableSoon(this);
      else if (!state.reading) queueTick(() => this.read(0));
    }
    return this;
  },

  /** @type {(name: string | symbol, listener: Function) => Readable} */
  removeListener(name, listener) {
    Stream.prototype.removeListener.call(this, name, listener);
    if (name === 'readable') queueTick(reconsiderFlow, this);
    return this;
  },

  /** @type {() => Readable} */
  resume() {
    const state = this._readableState;
    state.paused = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    queueTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit('resume');
      flow(this);
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  },

  /** @type {() => Readable} */
  pause() {
    const state = this._readableState;
    state.paused = true;
    if (state.flowing === false) return this;
    state.flowing = false;
    this.emit('pause');
    return this;
  },

  /** @type {() => boolean} */
  isPaused() {
    return this._readableState.paused || this._readableState.flowing === false;
  },

  /** @type {(source: any) => Readable} Takes its data from a stream that only emits. */
  wrap(source) {
    source.on('data', (chunk) => this.push(chunk) || source.pause?.());
    source.on('end', () => this.push(null));
    source.on('error', (error) => fail(this, error));
    this._read = () => source.resume?.();
    return this;
  },
});
Object.assign(
  Readable.prototype,
  require('internal/streams/pipe'),
  require('internal/streams/iteration').methods,
);
Readable.prototype.addListener = Readable.prototype.on;
Readable.prototype.off = Readable.prototype.removeListener;
exposeState(Readable.prototype, '_readableState', {
  readable: (state) =>
    state.readable && !state.destroyed && !state.errorEmitted && !state.endEmitted,
  readableAborted: (state) => Boolean(state.destroyed || state.errored) && !state.endEmitted,
  readableBuffer: (state) => state.buffer,
  readableDidRead: (state) => state.dataEmitted,
  readableEncoding: (state) => state.encoding,
  readableEnded: (state) => state.endEmitted,
  readableFlowing: (state) => state.flowing,
  readableHighWaterMark: (state) => state.highWaterMark,
  readableLength: (state) => state.length,
  readableObjectMode: (state) => state.objectMode,
});
Readable.ReadableState = ReadableState;

/** @type {(source: Iterable<unknown> | AsyncIterable<unknown>, options?: object) => Readable} */
Readable.from = (source, options) =>
  new Readable({
    objectMode: true,
    highWaterMark: 1,
    ...options,
    ...require('internal/streams/iteration').pullFrom(source),
  });

module.exports = { Readable, ReadableState, startReading };

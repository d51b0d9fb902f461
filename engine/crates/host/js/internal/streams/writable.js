// `stream.Writable`.
'use strict';

const { Buffer } = require('buffer');
const { encodingNumber } = require('internal/buffer/encodings');
const { coded, invalidType } = require('internal/errors');
const { queueTick } = require('internal/loop');
const {
  Side,
  Stream,
  adoptOptions,
  attempt,
  calledTwice,
  construct,
  destroy,
  exposeState,
  fail,
  inherit,
  noteError,
  notImplemented,
} = require('internal/streams/lifecycle');

/** @typedef {import('./lifecycle').Done} Done */
/** @typedef {{ chunk: any, encoding: string, callback: Done | undefined }} Request */

class WritableState extends Side {
  /** @type {Request[]} */
  buffered = [];
  /** @type {Done[]} The callbacks of `end`. */
  onFinished = [];
  writable = true;
  writing = false;
  corked = 0;
  needDrain = false;
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;

  /** @param {Record<string, any>} [options] */
  constructor(options) {
    super(options, 'writable');
    this.decodeStrings = options?.decodeStrings !== false;
  }

  /** @type {() => Request[]} */
  getBuffer() {
    return this.buffered.slice();
  }
}

/** @constructor @param {Record<string, any>} [options] */
function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  this._writableState = new WritableState(options);
  adoptOptions(this, options, ['write', 'writev', 'final']);
  construct(this, () => startWriting(this));
}
inherit(Writable, Stream);

// A duplex stream is one too, though its prototypes lead to `Readable`.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    if (Function.prototype[Symbol.hasInstance].call(this, object)) return true;
    return this === Writable && object?._writableState instanceof WritableState;
  },
});

/** @type {(method: string) => Error} */
const destroyedError = (method) =>
  coded(Error, 'ERR_STREAM_DESTROYED', `Cannot call ${method} after a stream was destroyed`);

/** @type {(state: WritableState, chunk: any) => number} */
const sizeOf = (state, chunk) => (state.objectMode ? 1 : chunk.length);

/** @type {(state: WritableState) => boolean} */
const canWrite = (state) =>
  state.constructed && !(state.writing || state.corked || state.errored || state.destroyed);

/** @type {(stream: Writable) => void} */
function startWriting(stream) {
  writeBuffered(stream);
  finishIfDone(stream);
}

/** @type {(stream: Writable) => void} */
function writeBuffered(stream) {
  const state = stream._writableState;
  while (state.buffered.length > 0 && canWrite(state))
    dispatch(stream, stream._writev ? state.buffered.splice(0) : [state.buffered.shift()]);
}

/** @type {(stream: Writable, requests: Request[]) => void} */
function dispatch(stream, requests) {
  const state = stream._writableState;
  const size = requests.reduce((total, { chunk }) => total + sizeOf(state, chunk), 0);
  let isDone = false;
  const done = (error) => {
    if (isDone) return fail(stream, calledTwice());
    isDone = true;
    state.writing = false;
    state.length -= size;
    noteError(stream, error);
    if (state.sync) return queueTick(afterWrite, stream, requests, error);
    writeBuffered(stream);
    afterWrite(stream, requests, error);
  };
  state.writing = state.sync = true;
  if (requests.length > 1) stream._writev(requests, done);
  else stream._write(requests[0].chunk, requests[0].encoding, done);
  state.sync = false;
}

/** @type {(stream: Writable, requests: Request[], error?: Error | null) => void} */
function afterWrite(stream, requests, error) {
  const state = stream._writableState;
  if (!error && state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit('drain');
  }
  for (const { callback } of requests) callback?.(error ?? null);
  if (error || state.destroyed) abandon(state);
  if (error) fail(stream, error);
  else finishIfDone(stream);
}

/** @type {(state: WritableState) => void} Tells whoever still waits that it will not happen. */
function abandon(state) {
  if (state.writing) return;
  for (const { chunk, callback } of state.buffered.splice(0)) {
    state.length -= sizeOf(state, chunk);
    callback?.(state.errored ?? destroyedError('write'));
  }
  for (const callback of state.onFinished.splice(0))
    callback(state.errored ?? destroyedError('end'));
}

/** @type {(state: WritableState) => boolean} */
const isFlushed = (state) =>
  state.ending &&
  state.constructed &&
  state.length === 0 && state.buffered.length === 0 && !state.writing &&
  !(state.finished || state.errored || state.destroyed);

/** @type {(stream: Writable, later?: boolean) => void} */
function finishIfDone(stream, later) {
  const state = stream._writableState;
  if (!isFlushed(state) || state.finalCalled) return;
  state.finalCalled = true;
  const prefinish = (defer) => {
    state.prefinished = true;
    stream.emit('prefinish');
    if (defer) queueTick(finish, stream);
    else finish(stream);
  };
  if (typeof stream._final !== 'function') return prefinish(later);
  const finalized = (error) => {
    if (!error) return void (isFlushed(state) && prefinish(true));
    for (const callback of state.onFinished.splice(0)) callback(error);
    fail(stream, error, true);
  };
  attempt((done) => stream._final(done), finalized);
}

/** @type {(stream: any) => void} */
function finish(stream) {
  const { _writableState: state, _readableState: other } = stream;
  if (state.errored || state.closeEmitted) return;
  state.finished = true;
  for (const callback of state.onFinished.splice(0)) callback(null);
  stream.emit('finish');
  if (state.autoDestroy && (!other || other.endEmitted || other.readable === false))
    stream.destroy();
}

/** @type {(state: WritableState, chunk: any, encoding: string | undefined, callback?: Done) => Request} */
function toRequest(state, chunk, encoding, callback) {
  if (chunk === null)
    throw coded(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
  if (!state.objectMode) encoding ||= state.defaultEncoding;
  if (state.objectMode || (typeof chunk === 'string' && !state.decodeStrings))
    return { chunk, encoding, callback };
  if (typeof chunk === 'string')
    chunk = Buffer.from(chunk, encoding === 'buffer' ? 'utf8' : encoding);
  else if (!ArrayBuffer.isView(chunk))
    throw invalidType(
      'chunk',
      'of type string or an instance of Buffer, TypedArray, or DataView',
      chunk,
    );
  else if (!Buffer.isBuffer(chunk))
    chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return { chunk, encoding: 'buffer', callback };
}

/** @type {(stream: Writable, chunk: unknown, encoding?: string, callback?: Done) => boolean} */
function submit(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  const request = toRequest(
    state,
    chunk,
    encoding,
    typeof callback === 'function' ? callback : undefined,
  );
  if (state.ending || state.destroyed) {
    const error = state.ending
      ? coded(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end')
      : destroyedError('write');
    if (request.callback) queueTick(callback, error);
    fail(stream, error, true);
    return false;
  }
  state.length += sizeOf(state, request.chunk);
  if (canWrite(state) && state.buffered.length === 0) {
    dispatch(stream, [request]);
    writeBuffered(stream);
  } else state.buffered.push(request);
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  state.needDrain ||= !hasRoom;
  return hasRoom && !state.errored && !state.destroyed;
}

Object.assign(Writable.prototype, {
  _writev: null,

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _write(chunk, encoding, done) {
    if (!this._writev) throw notImplemented('_write');
    this._writev([{ chunk, encoding }], done);
  },

  /** @type {(error: Error | null, done: Done) => void} */
  _destroy: (error, done) => done(error),

  /** @type {(chunk: unknown, encoding?: string | Done, callback?: Done) => boolean} */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') return submit(this, chunk, undefined, encoding);
    return submit(this, chunk, encoding, callback);
  },

  /** @type {(chunk?: unknown, encoding?: string | Done, callback?: Done) => Writable} */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [undefined, chunk];
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const state = this._writableState;
    if (chunk != null) submit(this, chunk, encoding);
    state.corked = 0;
    writeBuffered(this);
    if (typeof callback === 'function') {
      if (state.finished)
        queueTick(
          callback,
          coded(
            Error,
            'ERR_STREAM_ALREADY_FINISHED',
            'Cannot call end after a stream was finished',
          ),
        );
      else if (state.destroyed || state.errored)
        queueTick(callback, state.errored ?? destroyedError('end'));
      else state.onFinished.push(callback);
    }
    if (state.ending || state.errored) return this;
    state.ending = true;
    finishIfDone(this, true);
    state.ended = true;
    return this;
  },

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    if (this._writableState.corked > 0) this._writableState.corked--;
    writeBuffered(this);
  },

  /** @type {(encoding: string) => Writable} */
  setDefaultEncoding(encoding) {
    encodingNumber(encoding);
    this._writableState.defaultEncoding = encoding;
    return this;
  },

  /** @type {(error?: Error | null, callback?: Done) => Writable} */
  destroy(error, callback) {
    if (!this._writableState.destroyed) queueTick(abandon, this._writableState);
    return destroy.call(this, error, callback);
  },
});
exposeState(Writable.prototype, '_writableState', {
  writable: (state) => state.writable && !(state.destroyed || state.errored || state.ending),
  writableAborted: (state) => Boolean(state.destroyed || state.errored) && !state.finished,
  writableBuffer: (state) => state.getBuffer(),
  writableCorked: (state) => state.corked,
  writableEnded: (state) => state.ending,
  writableFinished: (state) => state.finished,
  writableHighWaterMark: (state) => state.highWaterMark,
  writableLength: (state) => state.length,
  writableNeedDrain: (state) => state.needDrain && !state.ending && !state.destroyed,
  writableObjectMode: (state) => state.objectMode,
});
Writable.WritableState = WritableState;

module.exports = { Writable, WritableState, startWriting };

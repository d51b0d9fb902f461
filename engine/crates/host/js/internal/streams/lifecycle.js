// What readable and writable streams share: their base, and how they are set up and destroyed.
// None of the stream types is a class, because packages inherit from them with `call`.
'use strict';

const EventEmitter = require('events');
const { abortError, checkInteger, coded } = require('internal/errors');
const { queueTick } = require('internal/loop');

/** @typedef {(error?: Error | null) => void} Done */

const defaultMarks = { bytes: 64 * 1024, objects: 16 };
/** Emitted once `_construct` has finished, well or badly. */
const CONSTRUCTED = Symbol('constructed');

/** @constructor */
function Stream() {
  EventEmitter.call(this);
}
inherit(Stream, EventEmitter);

/** @type {(destination: any, options?: { end?: boolean }) => any} For sources that only emit. */
Stream.prototype.pipe = function pipe(destination, options) {
  const forward = (chunk) => {
    if (destination.writable && destination.write(chunk) === false) this.pause?.();
  };
  const resume = () => this.readable && this.resume?.();
  const detach = () => {
    this.removeListener('data', forward).removeListener('end', end).removeListener('close', detach);
    destination.removeListener('drain', resume).removeListener('close', detach);
  };
  const end = () => {
    detach();
    if (options?.end !== false && !destination._isStdio) destination.end();
  };
  this.on('data', forward).on('end', end).on('close', detach);
  destination.on('drain', resume).on('close', detach).emit('pipe', this);
  return destination;
};

/** @type {(Child: Function, Parent: Function) => void} */
function inherit(Child, Parent) {
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  Object.setPrototypeOf(Child, Parent);
}

/** One direction of a stream. Packages read these fields, so they have Node's names. */
class Side {
  length = 0;
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  /** @type {Error | null} */
  errored = null;
  errorEmitted = false;
  /** Whether the call of `_read` or `_write` has yet to return. */
  sync = true;

  /** @param {Record<string, any> | undefined} options @param {'readable' | 'writable'} side */
  constructor(options, side) {
    this.objectMode = Boolean(options?.objectMode || options?.[`${side}ObjectMode`]);
    this.highWaterMark =
      options?.highWaterMark ??
      options?.[`${side}HighWaterMark`] ??
      defaultMarks[this.objectMode ? 'objects' : 'bytes'];
    checkInteger(
      this.highWaterMark === Infinity ? 0 : this.highWaterMark,
      'highWaterMark',
      0,
      Number.MAX_SAFE_INTEGER,
    );
    this.autoDestroy = options?.autoDestroy !== false;
    this.emitClose = options?.emitClose !== false;
    this.defaultEncoding = options?.defaultEncoding ?? 'utf8';
  }
}

/** @type {(stream: any) => Side[]} */
const sidesOf = (stream) => [stream._writableState, stream._readableState].filter(Boolean);

/** @type {(stream: any, field: keyof Side) => void} */
function mark(stream, field) {
  for (const side of sidesOf(stream)) side[field] = true;
}

/** @type {(stream: any, error?: Error | null) => void} */
function noteError(stream, error) {
  if (error) for (const side of sidesOf(stream)) side.errored ??= error;
}

/** @type {(stream: any, error: Error) => void} */
function emitError(stream, error) {
  if (sidesOf(stream).some((side) => side.errorEmitted)) return;
  mark(stream, 'errorEmitted');
  stream.emit('error', error);
}

/** @type {(stream: any, error: Error, later?: boolean) => void} */
function fail(stream, error, later) {
  const sides = sidesOf(stream);
  if (sides.some((side) => side.destroyed)) return;
  if (sides.some((side) => side.autoDestroy)) return void stream.destroy(error);
  noteError(stream, error);
  if (later) queueTick(emitError, stream, error);
  else emitError(stream, error);
}

/** @type {() => Error} */
const calledTwice = () => coded(Error, 'ERR_MULTIPLE_CALLBACK', 'Callback called multiple times');

/** @type {(method: string) => Error} */
const notImplemented = (method) =>
  coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', `The ${method}() method is not implemented`);

/** @type {(step: (done: Done) => void, done: Done) => void} Only the first outcome counts. */
function attempt(step, done) {
  let isDone = false;
  const finish = (error) => {
    if (isDone) return;
    isDone = true;
    done(error);
  };
  try {
    step(finish);
  } catch (error) {
    finish(error);
  }
}

/** @type {(this: any, error?: Error | null, callback?: Done) => any} */
function destroy(error, callback) {
  const [side] = sidesOf(this);
  if (sidesOf(this).some((each) => each.destroyed)) {
    callback?.();
    return this;
  }
  noteError(this, error);
  mark(this, 'destroyed');
  const announce = (failure) => {
    if (failure) emitError(this, failure);
    mark(this, 'closeEmitted');
    if (side.emitClose) this.emit('close');
  };
  const closed = (failure) => {
    noteError(this, failure);
    mark(this, 'closed');
    callback?.(failure);
    queueTick(announce, failure);
  };
  const close = (cause) => attempt((done) => this._destroy(error || cause || null, done), closed);
  if (side.constructed) close();
  else this.once(CONSTRUCTED, close);
  return this;
}

/** @type {(stream: any, start: () => void) => void} Holds the stream back until `_construct` is done. */
function construct(stream, start) {
  if (typeof stream._construct !== 'function') return;
  for (const side of sidesOf(stream)) side.constructed = false;
  const constructed = (error) => {
    mark(stream, 'constructed');
    if (stream.destroyed) stream.emit(CONSTRUCTED, error);
    else if (error) fail(stream, error, true);
    else start();
  };
  queueTick(
    attempt,
    (done) => stream._construct(done),
    (error) => queueTick(constructed, error),
  );
}

/** @type {(stream: any, options: Record<string, any> | undefined, methods: string[]) => void} */
function adoptOptions(stream, options, methods) {
  Stream.call(stream);
  if (!options) return;
  for (const name of [...methods, 'destroy', 'construct'])
    if (typeof options[name] === 'function') stream[`_${name}`] = options[name];
  if (options.signal) addAbortSignal(options.signal, stream);
}

/** @type {<T>(signal: AbortSignal, stream: T) => T} */
function addAbortSignal(signal, stream) {
  const abort = () => stream.destroy(abortError(signal));
  if (signal.aborted) abort();
  else {
    signal.addEventListener('abort', abort);
    stream.once('close', () => signal.removeEventListener('abort', abort));
  }
  return stream;
}

/**
 * Shows fields of a side as properties. Old packages assign to some, which must not throw.
 * @type {(prototype: object, stateName: string, readers: Record<string, (side: any) => unknown>) => void}
 */
function exposeState(prototype, stateName, readers) {
  const common = {
    closed: (side) => side.closed,
    errored: (side) => side.errored,
    destroyed: (side) => side.destroyed,
  };
  for (const [name, read] of Object.entries({ ...common, ...readers })) {
    Object.defineProperty(prototype, name, {
      get() {
        return this[stateName] && read(this[stateName]);
      },
      set(value) {
        if (name === 'destroyed') for (const side of sidesOf(this)) side.destroyed = value;
        else if (name === 'readable' || name === 'writable')
          (this[stateName] ?? {})[name] = Boolean(value);
      },
      configurable: true,
    });
  }
}

module.exports = {
  Side,
  Stream,
  addAbortSignal,
  adoptOptions,
  attempt,
  calledTwice,
  construct,
  defaultMarks,
  destroy,
  exposeState,
  fail,
  inherit,
  noteError,
  notImplemented,
};

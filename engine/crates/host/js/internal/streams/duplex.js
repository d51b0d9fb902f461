// `stream.Duplex`, `Transform` and `PassThrough`.
'use strict';

const { adoptOptions, construct, inherit, notImplemented } = require('internal/streams/lifecycle');
const { Readable, ReadableState, startReading } = require('internal/streams/readable');
const { Writable, WritableState, startWriting } = require('internal/streams/writable');

/** @typedef {import('./lifecycle').Done} Done */

/** The callback of the write that waits until the output has been read. */
const HELD_WRITE = Symbol('heldWrite');

/** @constructor @param {Record<string, any>} [options] */
function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  this._readableState = new ReadableState(options);
  this._writableState = new WritableState(options);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.encoding) Readable.prototype.setEncoding.call(this, options.encoding);
  if (options?.readable === false)
    Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false)
    Object.assign(this._writableState, {
      writable: false,
      ending: true,
      ended: true,
      finished: true,
    });
  adoptOptions(this, options, ['read', 'write', 'writev', 'final']);
  construct(this, () => {
    startReading(this);
    startWriting(this);
  });
}
inherit(Duplex, Readable);
Object.defineProperties(Duplex.prototype, {
  ...Object.getOwnPropertyDescriptors(Writable.prototype),
  constructor: { value: Duplex },
});

/** @constructor @param {Record<string, any>} [options] */
function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[HELD_WRITE] = undefined;
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  // With a `_final` of its own, a subclass must still be flushed.
  this.on('prefinish', () => this._final === flush || flush.call(this));
}
inherit(Transform, Duplex);

/** @type {(this: Transform, done?: Done) => void} */
function flush(done = (error) => error && this.destroy(error)) {
  const flushed = (error, chunk) => {
    if (error) return done(error);
    if (chunk != null) this.push(chunk);
    this.push(null);
    done();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(flushed);
  else flushed();
}

Object.assign(Transform.prototype, {
  _final: flush,

  _transform() {
    throw notImplemented('_transform');
  },

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _write(chunk, encoding, done) {
    const output = this._readableState;
    const before = output.length;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return done(error);
      if (result != null) this.push(result);
      const hasRoom = output.length === before || output.length < output.highWaterMark;
      if (hasRoom || this._writableState.ended) done();
      else this[HELD_WRITE] = done;
    });
  },

  _read() {
    const done = this[HELD_WRITE];
    this[HELD_WRITE] = undefined;
    done?.();
  },
});

/** @constructor @param {Record<string, any>} [options] */
function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}
inherit(PassThrough, Transform);

/** @type {(chunk: unknown, encoding: string, done: Function) => void} */
PassThrough.prototype._transform = (chunk, encoding, done) => done(null, chunk);

module.exports = { Duplex, PassThrough, Transform };

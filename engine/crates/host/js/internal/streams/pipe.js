// A readable stream's `pipe` and `unpipe`.
'use strict';

const { queueTick } = require('internal/loop');

/** @type {WeakMap<object, Set<object>>} For each source, the destinations that must drain first. */
const congested = new WeakMap();

module.exports = {
  /** @type {<T>(destination: T, options?: { end?: boolean }) => T} */
  pipe(destination, options) {
    const state = this._readableState;
    state.pipes.push(destination);
    if (!congested.has(this)) congested.set(this, new Set());
    const full = congested.get(this);
    const hold = () => {
      full.add(destination);
      this.pause();
    };
    const release = () => {
      if (full.delete(destination) && full.size === 0 && this.listenerCount('data') > 0)
        this.resume();
    };
    const forward = (chunk) => {
      if (destination.write(chunk) === false && state.pipes.includes(destination)) hold();
    };
    const detach = () => this.unpipe(destination);
    const end = options?.end === false || destination._isStdio ? detach : () => destination.end();
    const listeners = {
      drain: release,
      close: detach,
      finish: detach,
      error(error) {
        detach();
        // This listener must not make an error look handled.
        if (destination.listenerCount('error') === 0) destination.emit('error', error);
      },
      unpipe: (source) => {
        if (source !== this) return;
        for (const name in listeners) destination.removeListener(name, listeners[name]);
        this.removeListener('data', forward).removeListener('end', end);
        release();
      },
    };
    for (const name in listeners)
      destination[name === 'error' ? 'prependListener' : 'on'](name, listeners[name]);
    if (state.endEmitted) queueTick(end);
    else this.once('end', end);
    this.on('data', forward);
    destination.emit('pipe', this);
    if (destination.writableNeedDrain) hold();
    else if (!state.flowing) this.resume();
    return destination;
  },

  /** @type {(destination?: object) => object} */
  unpipe(destination) {
    const state = this._readableState;
    const removed = state.pipes.filter((each) => !destination || each === destination);
    state.pipes = state.pipes.filter((each) => !removed.includes(each));
    if (removed.length > 0 && state.pipes.length === 0) this.pause();
    for (const each of removed) each.emit('unpipe', this, { hasUnpiped: false });
    return this;
  },
};

// `node:timers`, whose functions are also globals.
'use strict';

const { checkType } = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const loop = require('internal/loop');
const native = require('internal/native');

const LONGEST_DELAY = 2 ** 31 - 1;
/** @type {Map<number, WeakRef<Timeout>>} The timers that have been turned into numbers. */
const numbered = new Map();

class Scheduled {
  /** Negative unless it is waiting. */
  _place = -1;
  _ref = true;
  _context = native.asyncContext();

  /** @param {Function} callback @param {unknown[]} args */
  constructor(callback, args) {
    checkType(callback, 'callback', 'function');
    this._callback = callback;
    this._args = args;
  }

  /** @type {() => this} */
  ref() {
    loop.setReferenced(this, true);
    return this;
  }

  /** @type {() => this} */
  unref() {
    loop.setReferenced(this, false);
    return this;
  }

  /** @type {() => boolean} */
  hasRef() {
    return this._ref;
  }
}

let lastId = 0;

class Timeout extends Scheduled {
  _id = ++lastId;
  _due = 0;
  _order = 0;
  _destroyed = false;

  /** @param {Function} callback @param {number} delay @param {unknown[]} args @param {boolean} repeats */
  constructor(callback, delay, args, repeats) {
    super(callback, args);
    delay *= 1;
    this._delay = delay >= 1 && delay <= LONGEST_DELAY ? Math.trunc(delay) : 1;
    this._repeats = repeats;
    loop.startTimer(this);
  }

  /** @type {() => this} */
  refresh() {
    if (!this._destroyed) loop.startTimer(this);
    return this;
  }

  /** @type {() => this} */
  close() {
    this._destroyed = true;
    numbered.delete(this._id);
    loop.stopTimer(this);
    return this;
  }

  /** @type {() => number} */
  [Symbol.toPrimitive]() {
    numbered.set(this._id, new WeakRef(this));
    return this._id;
  }
}

class Immediate extends Scheduled {}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
const setTimeout = (callback, delay, ...args) => new Timeout(callback, delay, args, false);

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
const setInterval = (callback, delay, ...args) => new Timeout(callback, delay, args, true);

/** @type {(callback: Function, ...args: unknown[]) => Immediate} */
function setImmediate(callback, ...args) {
  const immediate = new Immediate(callback, args);
  loop.startImmediate(immediate);
  return immediate;
}

/** @type {(timer: unknown) => void} */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === 'number' || typeof timer === 'string')
    numbered.get(Number(timer))?.deref()?.close();
}

/** @type {(timer: unknown) => void} */
const clearInterval = (timer) => clearTimeout(timer);

/** @type {(immediate: unknown) => void} */
function clearImmediate(immediate) {
  if (immediate instanceof Immediate) loop.stopImmediate(immediate);
}

for (const schedule of [setTimeout, setImmediate]) {
  defineLazy(
    schedule,
    Symbol.for('nodejs.util.promisify.custom'),
    () => require('timers/promises')[schedule.name],
  );
}

module.exports = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,
};
defineLazy(module.exports, 'promises', () => require('timers/promises'));

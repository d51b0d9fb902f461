// The queues of the event loop. The loop itself is in Rust, which takes tasks from here and calls
// them, so that no frame of ours lies under a program's callbacks.
'use strict';

const native = require('internal/native');

/** @typedef {{ _callback: Function, _args: unknown[], _context?: unknown, _this?: unknown }} Task `this` defaults to the task. */
/** @typedef {Task & { _due: number, _order: number, _place: number, _delay: number, _repeats: boolean, _ref: boolean }} Timer */

/** @type {(callback: Function, args: unknown[]) => Task} */
const taskOf = (callback, args) => ({ _callback: callback, _args: args, _context: native.asyncContext() });

/** First in, first out. */
class Queue {
  /** @type {Task[]} */
  items = [];
  head = 0;

  /** @type {number} */
  get size() {
    return this.items.length - this.head;
  }

  /** @type {() => Task | undefined} */
  take() {
    if (this.size === 0) return undefined;
    const task = this.items[this.head++];
    if (this.head >= this.size) {
      this.items = this.items.slice(this.head);
      this.head = 0;
    }
    return task;
  }
}

const ticks = new Queue();
const completions = new Queue();
const immediates = new Queue();
/** @type {Timer[]} A binary heap, soonest first. */
const timers = [];
/** How many waiting timers and immediates keep the program alive. */
let references = 0;
let timersStarted = 0;
let clock = -Infinity;

/** @type {() => number} Moves in steps of a millisecond, so timers set together fire together. */
function loopTime() {
  const now = native.now();
  if (now - clock >= 1) clock = now;
  return clock;
}

/** @type {(a: Timer, b: Timer) => boolean} */
const precedes = (a, b) => a._due < b._due || (a._due === b._due && a._order < b._order);

/** @type {(timer: Timer, place: number) => void} Fills the gap at `place`, keeping heap order. */
function settle(timer, place) {
  for (;;) {
    let next = (place - 1) >> 1;
    if (place === 0 || !precedes(timer, timers[next])) {
      next = 2 * place + 1;
      if (next + 1 < timers.length && precedes(timers[next + 1], timers[next])) next++;
      if (next >= timers.length || !precedes(timers[next], timer)) break;
    }
    (timers[place] = timers[next])._place = place;
    place = next;
  }
  (timers[place] = timer)._place = place;
}

/** @type {(timer: Timer) => void} */
function stopTimer(timer) {
  if (timer._place < 0) return;
  const last = timers.pop();
  if (last !== timer) settle(last, timer._place);
  timer._place = -1;
  if (timer._ref) references--;
}

/** @type {(timer: Timer) => void} */
function startTimer(timer) {
  stopTimer(timer);
  timer._due = loopTime() + timer._delay;
  timer._order = timersStarted++;
  settle(timer, timers.push(timer) - 1);
  if (timer._ref) references++;
}

/** @type {(immediate: Task & { _place: number }) => void} */
function startImmediate(immediate) {
  immediate._place = immediates.items.push(immediate);
  references++;
}

/** @type {(immediate: Task & { _place: number, _ref: boolean }) => boolean} Whether it was waiting. */
function stopImmediate(immediate) {
  if (immediate._place < 0) return false;
  immediate._place = -1;
  if (immediate._ref) references--;
  return true;
}

/** @type {(task: { _place: number, _ref: boolean }, ref: boolean) => void} */
function setReferenced(task, ref) {
  if (task._place >= 0) references += ref - task._ref;
  task._ref = ref;
}

/** @type {() => number} */
const firstDue = () => (timers.length > 0 ? timers[0]._due : Infinity);

/** @type {() => boolean} */
const isAlive = () => references > 0 || completions.size > 0;

/** The turn that is under way: its time, and how many of each kind of task it has yet to run. */
let turnTime = -Infinity;
let completionsLeft = 0;
/** Negative until the turn's timers and completions have run, since they may add immediates. */
let immediatesLeft = 0;
let completionsReady = 0;
let isFirstTurn = true;

/** @type {() => Task | undefined} The next task of this turn. */
function continueTurn() {
  if (immediatesLeft < 0) {
    if (firstDue() <= turnTime) {
      const timer = timers[0];
      if (timer._repeats) startTimer(timer);
      else stopTimer(timer);
      return timer;
    }
    if (completionsLeft-- > 0) return completions.take();
    immediatesLeft = immediates.size;
  }
  while (immediatesLeft > 0) {
    immediatesLeft--;
    const immediate = immediates.take();
    if (stopImmediate(immediate)) return immediate;
  }
}

/** @type {() => Task | number | undefined} A task, milliseconds to wait, or nothing at the end. */
function nextTask() {
  for (;;) {
    const task = continueTurn();
    if (task || !isAlive()) return task;
    const now = native.now();
    const wait = firstDue() - now;
    // Node takes a millisecond to reach its loop, so there `setTimeout(f)` precedes immediates.
    const isIdle = immediates.size + completions.size === 0 || (isFirstTurn && wait <= 1);
    if (wait > 0 && isIdle) return wait;
    isFirstTurn = false;
    turnTime = clock = now;
    // Real I/O takes a turn or more, so immediates that are set along with it run first.
    completionsLeft = completionsReady;
    completionsReady = completions.size - completionsLeft;
    immediatesLeft = -1;
  }
}

/** @type {() => number} How many milliseconds may pass before another task is due. */
function idleTime() {
  if (immediates.size + completions.size > 0) return 0;
  return Math.max(firstDue() - native.now(), 0);
}

/** @type {(elapsed: number) => void} For a new process, whose clock starts again. */
function rewindClock(elapsed) {
  for (const timer of timers) timer._due -= elapsed;
  turnTime = clock = -Infinity;
  isFirstTurn = true;
}

module.exports = {
  startTimer,
  stopTimer,
  startImmediate,
  stopImmediate,
  setReferenced,
  isAlive,
  nextTask,
  idleTime,
  rewindClock,
  /** @type {() => Task | undefined} */
  nextTick: () => ticks.take(),
  /** @type {(callback: Function, ...args: unknown[]) => void} */
  queueTick: (callback, ...args) => void ticks.items.push(taskOf(callback, args)),
  /** @type {(callback: Function, ...args: unknown[]) => void} Delivers the outcome of I/O. */
  queueCompletion: (callback, ...args) =>
    void completions.items.push(taskOf(callback, args)),
};

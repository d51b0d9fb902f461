// `node:perf_hooks` and `performance`. Marks and measures also go into the profile.
'use strict';

const { checkType, defineMissing } = require('internal/errors');
const { queueCompletion } = require('internal/loop');
const native = require('internal/native');

class PerformanceEntry {
  /** @param {string} name @param {string} entryType @param {number} startTime @param {number} duration @param {unknown} detail */
  constructor(name, entryType, startTime, duration, detail = null) {
    Object.assign(this, { name: `${name}`, entryType, startTime, duration, detail });
  }

  /** @type {() => object} */
  toJSON() {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  constructor(name, options) {
    super(name, 'mark', options?.startTime ?? native.now(), 0, options?.detail);
  }
}

class PerformanceMeasure extends PerformanceEntry {}

class EntryList {
  #source;

  /** @param {() => PerformanceEntry[]} source */
  constructor(source) {
    this.#source = source;
  }

  /** @type {() => PerformanceEntry[]} */
  getEntries() {
    return this.#source().toSorted((a, b) => a.startTime - b.startTime);
  }

  /** @type {(type: string) => PerformanceEntry[]} */
  getEntriesByType(type) {
    return this.getEntries().filter((entry) => entry.entryType === type);
  }

  /** @type {(name: string, type?: string) => PerformanceEntry[]} */
  getEntriesByName(name, type) {
    return this.getEntries().filter(
      (entry) => entry.name === name && (type ?? entry.entryType) === entry.entryType,
    );
  }
}

/** @type {Record<string, Map<string, PerformanceEntry[]>>} By type, then name. */
const timeline = { mark: new Map(), measure: new Map() };
/** @type {Map<PerformanceObserver, (entry: PerformanceEntry) => void>} */
const observers = new Map();

/** @type {<T extends PerformanceEntry>(entry: T) => T} */
function record(entry) {
  const { name, entryType, startTime, duration } = entry;
  const byName = timeline[entryType];
  if (byName && !byName.get(name)?.push(entry)) byName.set(name, [entry]);
  native.reportMark(name, startTime + duration, entryType === 'mark' ? undefined : duration);
  for (const notify of observers.values()) notify(entry);
  return entry;
}

/** @type {(mark: string | number | undefined) => number | undefined} */
function timeOf(mark) {
  if (mark === undefined || typeof mark === 'number') return mark;
  const latest = timeline.mark.get(`${mark}`)?.at(-1);
  if (latest) return latest.startTime;
  throw new (require('internal/web_events').DOMException)(
    `The "${mark}" performance mark has not been set`,
    'SyntaxError',
  );
}

class PerformanceObserver {
  static supportedEntryTypes = ['function', 'mark', 'measure'];
  #callback;
  #types = new Set();
  #pending = [];

  /** @param {(list: EntryList, observer: PerformanceObserver) => void} callback */
  constructor(callback) {
    checkType(callback, 'callback', 'function');
    this.#callback = callback;
  }

  /** @type {(options: { entryTypes?: string[], type?: string, buffered?: boolean }) => void} */
  observe({ entryTypes, type, buffered }) {
    this.#types = entryTypes ? new Set(entryTypes) : this.#types.add(type);
    const deliver = () => {
      const entries = this.takeRecords();
      if (entries.length > 0) this.#callback(new EntryList(() => entries), this);
    };
    observers.set(this, (entry) => {
      if (this.#types.has(entry.entryType) && this.#pending.push(entry) === 1)
        queueCompletion(deliver);
    });
    if (buffered) performance.getEntriesByType(type).forEach(observers.get(this));
  }

  /** @type {() => PerformanceEntry[]} */
  takeRecords() {
    return this.#pending.splice(0);
  }

  disconnect() {
    observers.delete(this);
    this.takeRecords();
  }
}

class Performance extends EntryList {
  /** @type {number} */
  get timeOrigin() {
    return native.timeOrigin();
  }

  /** @type {(name: string, options?: object) => PerformanceMark} */
  mark(name, options) {
    return record(new PerformanceMark(name, options));
  }

  /** @type {(name: string, from?: any, to?: string) => PerformanceMeasure} */
  measure(name, from, to) {
    const options = from !== null && typeof from === 'object' ? from : { start: from ?? undefined };
    let start = timeOf(options.start);
    let end = timeOf(to ?? options.end);
    if (options.duration !== undefined && start !== undefined) end ??= start + options.duration;
    end ??= native.now();
    start ??= end - (options.duration ?? end);
    return record(new PerformanceMeasure(name, 'measure', start, end - start, options.detail));
  }

  /** @type {(name?: string) => void} */
  clearMarks(name) {
    if (name === undefined) timeline.mark.clear();
    else timeline.mark.delete(`${name}`);
  }

  /** @type {(name?: string) => void} */
  clearMeasures(name) {
    if (name === undefined) timeline.measure.clear();
    else timeline.measure.delete(`${name}`);
  }

  /** @type {(timed: Function) => Function} */
  timerify(timed) {
    return function (...args) {
      const start = native.now();
      const finish = () =>
        record(new PerformanceEntry(timed.name, 'function', start, native.now() - start, args));
      const result = new.target ? new timed(...args) : timed.apply(this, args);
      if (typeof result?.finally === 'function') return result.finally(finish);
      finish();
      return result;
    };
  }
}
// The native itself, since timed loops call it often.
Object.defineProperty(Performance.prototype, 'now', {
  value: native.now,
  writable: true,
  configurable: true,
});
defineMissing(Performance.prototype, 'performance', 'eventLoopUtilization');

const performance = new Performance(() =>
  Object.values(timeline).flatMap((byName) => [...byName.values()].flat()),
);

module.exports = {
  performance,
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
};
defineMissing(module.exports, 'perf_hooks', 'createHistogram monitorEventLoopDelay');

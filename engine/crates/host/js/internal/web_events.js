// The globals `DOMException`, `Event`, `EventTarget`, `AbortController` and `AbortSignal`.
'use strict';

const { queueTick } = require('internal/loop');

const LEGACY_CODES = {
  __proto__: null,
  InvalidCharacterError: 5,
  NotSupportedError: 9,
  InvalidStateError: 11,
  SyntaxError: 12,
  AbortError: 20,
  TimeoutError: 23,
  DataCloneError: 25,
};

class DOMException extends Error {
  #name;

  /** @param {string} message @param {string} name */
  constructor(message = '', name = 'Error') {
    super(message);
    this.#name = `${name}`;
  }

  /** @type {string} */
  get name() {
    return #name in this ? this.#name : 'Error';
  }

  /** @type {number} */
  get code() {
    return LEGACY_CODES[this.name] ?? 0;
  }
}

/** @type {WeakSet<Event>} */
const stopped = new WeakSet();

class Event {
  defaultPrevented = false;
  target = null;
  currentTarget = null;

  /** @param {string} type @param {{ cancelable?: boolean, bubbles?: boolean }} [options] */
  constructor(type, options) {
    this.type = `${type}`;
    this.cancelable = Boolean(options?.cancelable);
    this.bubbles = Boolean(options?.bubbles);
    this.timeStamp = require('internal/native').now();
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  /** Targets have no parents, so there is nowhere to propagate to. */
  stopPropagation() {}

  stopImmediatePropagation() {
    stopped.add(this);
  }
}

class CustomEvent extends Event {
  /** @param {string} type @param {{ detail?: unknown }} [options] */
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

class EventTarget {
  /** @type {Map<string, Map<any, boolean>>} By type: each listener, and whether it runs once. */
  #listeners = new Map();

  /** @type {(type: string, listener: any, options?: { once?: boolean, signal?: AbortSignal }) => void} */
  addEventListener(type, listener, options) {
    if (listener == null || options?.signal?.aborted) return;
    if (!this.#listeners.has(type)) this.#listeners.set(type, new Map());
    const listeners = this.#listeners.get(type);
    if (!listeners.has(listener)) listeners.set(listener, Boolean(options?.once));
    options?.signal?.addEventListener('abort', () => listeners.delete(listener));
  }

  /** @type {(type: string, listener: any) => void} */
  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  /** @type {(event: Event) => boolean} */
  dispatchEvent(event) {
    const listeners = this.#listeners.get(event.type) ?? new Map();
    event.target = event.currentTarget = this;
    for (const [listener, once] of [...listeners]) {
      if (stopped.has(event) || !listeners.has(listener)) continue;
      if (once) listeners.delete(listener);
      try {
        if (typeof listener === 'function') listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        queueTick(() => {
          throw error;
        });
      }
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
  }
}

/** @type {(signal: AbortSignal, reason?: unknown) => AbortSignal} */
function abort(signal, reason = new DOMException('This operation was aborted', 'AbortError')) {
  if (!signal.aborted)
    Object.assign(signal, { aborted: true, reason }).dispatchEvent(new Event('abort'));
  return signal;
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason;
  onabort = null;

  constructor() {
    super();
    this.addEventListener('abort', (event) => this.onabort?.(event));
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @type {(reason?: unknown) => AbortSignal} */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @type {(delay: number) => AbortSignal} */
  static timeout(delay) {
    const signal = new AbortSignal();
    const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    require('timers').setTimeout(abort, delay, signal, reason).unref();
    return signal;
  }

  /** @type {(sources: Iterable<AbortSignal>) => AbortSignal} */
  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener('abort', () => abort(signal, source.reason));
    }
    return signal;
  }
}

class AbortController {
  signal = new AbortSignal();

  /** @type {(reason?: unknown) => void} */
  abort(reason) {
    abort(this.signal, reason);
  }
}

module.exports = { DOMException, Event, CustomEvent, EventTarget, AbortController, AbortSignal };

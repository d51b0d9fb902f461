// The globals `MessageChannel`, `MessagePort` and `MessageEvent`. Both ports are on one thread.
'use strict';

const { structuredClone } = require('internal/clone');
const { queueCompletion } = require('internal/loop');
const { Event, EventTarget } = require('internal/web_events');

class MessageEvent extends Event {
  /** @param {string} type @param {{ data?: unknown }} [options] */
  constructor(type, options) {
    super(type, options);
    this.data = options?.data === undefined ? null : options.data;
  }
}

/** @type {WeakMap<MessagePort, MessagePort>} */
const peers = new WeakMap();

class MessagePort extends EventTarget {
  /** @type {unknown[]} */
  #inbox = [];
  #isStarted = false;
  /** @type {Function | null} */
  #onmessage = null;
  /** @type {WeakMap<Function, Function>} What stands in for each listener of `on`. */
  #adapters = new WeakMap();

  constructor() {
    super();
    super.addEventListener('message', (event) => this.#onmessage?.(event));
  }

  /** @type {Function | null} */
  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(listener) {
    this.#onmessage = listener;
    this.start();
  }

  /** @type {(type: string, listener: any, options?: object) => void} */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type === 'message') this.start();
  }

  /** @type {(type: string, listener: Function, options?: object) => this} Gives it only the data. */
  on(type, listener, options) {
    if (!this.#adapters.has(listener))
      this.#adapters.set(listener, (event) => listener.call(this, event.data));
    this.addEventListener(type, this.#adapters.get(listener), options);
    return this;
  }

  /** @type {(type: string, listener: Function) => this} */
  once(type, listener) {
    return this.on(type, listener, { once: true });
  }

  /** @type {(type: string, listener: Function) => this} */
  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(listener));
    return this;
  }

  #deliverSoon() {
    queueCompletion(() =>
      this.dispatchEvent(Object.assign(new MessageEvent('message'), { data: this.#inbox.shift() })),
    );
  }

  start() {
    if (!this.#isStarted) this.#inbox.forEach(() => this.#deliverSoon());
    this.#isStarted = true;
  }

  /** @type {(message: unknown, transfer?: ArrayBuffer[] | object) => void} */
  postMessage(message, transfer) {
    const copy = structuredClone(message, Array.isArray(transfer) ? { transfer } : transfer);
    const peer = peers.get(this);
    if (peer) peer.#inbox.push(copy);
    if (peer && peer.#isStarted) peer.#deliverSoon();
  }

  close() {
    for (const port of [this, peers.get(this)])
      if (peers.delete(port)) queueCompletion(() => port.dispatchEvent(new Event('close')));
  }

  /** No other thread could send a message, so a port never keeps the program alive. */
  ref() {}

  unref() {}
}
MessagePort.prototype.removeListener = MessagePort.prototype.off;

class MessageChannel {
  port1 = new MessagePort();
  port2 = new MessagePort();

  constructor() {
    peers.set(this.port1, this.port2).set(this.port2, this.port1);
  }
}

module.exports = { MessageChannel, MessageEvent, MessagePort };

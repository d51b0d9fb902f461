// `node:diagnostics_channel`. Packages publish on it; the host itself does not.
'use strict';

const { checkType } = require('internal/errors');
const { queueTick } = require('internal/loop');

/** @typedef {string | symbol} Name */

/** @type {Map<Name, Channel>} */
const channels = new Map();

class Channel {
  /** @type {Function[]} Replaced at each change, since a subscriber may make one. */
  #subscribers = [];
  /** @type {Map<object, Function>} */
  #stores = new Map();

  /** @param {Name} name */
  constructor(name) {
    this.name = name;
  }

  /** @type {boolean} */
  get hasSubscribers() {
    return this.#subscribers.length + this.#stores.size > 0;
  }

  /** @type {(subscriber: Function) => void} */
  subscribe(subscriber) {
    checkType(subscriber, 'subscription', 'function');
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  /** @type {(subscriber: Function) => boolean} */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  /** @type {(message: unknown) => void} */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        queueTick(() => {
          throw error;
        });
      }
    }
  }

  /** @type {(store: object, transform?: Function) => void} */
  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
  }

  /** @type {(store: object) => boolean} */
  unbindStore(store) {
    return this.#stores.delete(store);
  }

  /** @type {(message: unknown, action: Function, self?: unknown, ...args: unknown[]) => unknown} */
  runStores(message, action, self, ...args) {
    const innermost = () => {
      this.publish(message);
      return Reflect.apply(action, self, args);
    };
    const enclose =
      (inner, [store, transform]) =>
      () =>
        store.run(transform(message), inner);
    return [...this.#stores].reduce(enclose, innermost)();
  }
}

/** @type {(name: Name) => Channel} */
function channel(name) {
  if (typeof name !== 'symbol') checkType(name, 'channel', 'string');
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name);
}

const STAGES = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

class TracingChannel {
  /** @param {string | Record<string, Channel>} name Or the channels. */
  constructor(name) {
    for (const stage of STAGES)
      this[stage] = typeof name === 'string' ? channel(`tracing:${name}:${stage}`) : name[stage];
  }

  /** @type {boolean} */
  get hasSubscribers() {
    return (
      this.start.hasSubscribers ||
      this.end.hasSubscribers ||
      this.asyncStart.hasSubscribers ||
      this.asyncEnd.hasSubscribers ||
      this.error.hasSubscribers
    );
  }

  /** @type {(subscribers: Record<string, Function>) => void} */
  subscribe(subscribers) {
    for (const stage of STAGES) if (subscribers[stage]) this[stage].subscribe(subscribers[stage]);
  }

  /** @type {(subscribers: Record<string, Function>) => boolean} */
  unsubscribe(subscribers) {
    return (
      STAGES.filter((stage) => subscribers[stage] && !this[stage].unsubscribe(subscribers[stage]))
        .length === 0
    );
  }

  /** @type {(context: object, error: unknown) => unknown} */
  #report(context, error) {
    context.error = error;
    this.error.publish(context);
    return error;
  }

  /** @type {(context: object, action: () => unknown) => unknown} */
  #trace(context, action) {
    return this.start.runStores(context, () => {
      try {
        return action();
      } catch (error) {
        throw this.#report(context, error);
      } finally {
        this.end.publish(context);
      }
    });
  }

  /** @type {(action: Function, context?: object, self?: unknown, ...args: unknown[]) => unknown} */
  traceSync(action, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(action, self, args);
    return this.#trace(context, () => (context.result = Reflect.apply(action, self, args)));
  }

  /** @type {(action: Function, context?: object, self?: unknown, ...args: unknown[]) => unknown} */
  tracePromise(action, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(action, self, args);
    const settled = async (promise) => {
      try {
        return (context.result = await promise);
      } catch (error) {
        throw this.#report(context, error);
      } finally {
        this.asyncStart.publish(context);
        this.asyncEnd.publish(context);
      }
    };
    return this.#trace(context, () => settled(Reflect.apply(action, self, args)));
  }

  /** @type {(action: Function, position?: number, context?: object, self?: unknown, ...args: unknown[]) => unknown} */
  traceCallback(action, position = -1, context = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(action, self, args);
    const callback = args.at(position);
    checkType(callback, 'callback', 'function');
    const tracer = this;
    function traced(...outcome) {
      if (outcome[0]) tracer.#report(context, outcome[0]);
      else context.result = outcome[1];
      try {
        return tracer.asyncStart.runStores(context, callback, this, ...outcome);
      } finally {
        tracer.asyncEnd.publish(context);
      }
    }
    return this.#trace(context, () => Reflect.apply(action, self, args.with(position, traced)));
  }
}

module.exports = {
  Channel,
  channel,
  /** @type {(name: Name) => boolean} */
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  /** @type {(name: Name, subscriber: Function) => void} */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @type {(name: Name, subscriber: Function) => boolean} */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  /** @type {(name: string | Record<string, Channel>) => TracingChannel} */
  tracingChannel: (name) => new TracingChannel(name),
};

// What the preloads of Node and Deno share. The launcher puts `settings` before this file, and
// `node.js` or `deno.js` after it. `src/collect/message.rs` reads what they send.

/**
 * @typedef {object} Settings
 * @property {string} workspace the run's private folder
 * @property {string} logs
 * @property {string} addon
 * @property {string} shim
 * @property {string[]} nodeFlags what the shim adds to a command line
 * @property {string} shapesFlag what it adds too, where the preload cannot set flags
 * @property {string} nodeOption what the launcher adds to `NODE_OPTIONS`
 * @property {boolean} heap
 *
 * @typedef {(id: string) => any} Require
 */

const HEARTBEAT_MS = 25;
const STALL_MS = 50;
const SEND_EVERY_MS = 200;

// Taken now, because test frameworks replace clocks.
const { hrtime } = process;
const { stringify } = JSON;

/** @returns {number} milliseconds on the monotonic clock */
function now() {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}

/**
 * Sends messages by compiling them as comments. V8 logs every script's text, so they reach the
 * recorder in this isolate's own log, with its clock, and need no permission.
 */
class Channel {
  /** @type {[number, object | string][]} */
  #queue = [];
  #sentAt = 0;
  #Script;

  /** @param {Require} load */
  constructor(load) {
    this.#Script = load('node:vm').Script;
  }

  /**
   * @param {object | string} message
   * @param {number} [at]
   */
  post(message, at = now()) {
    this.#queue.push([at, message]);
    this.sendIfDue();
  }

  sendIfDue() {
    if (now() - this.#sentAt >= SEND_EVERY_MS) this.send();
  }

  send() {
    if (this.#queue.length === 0) return;
    const messages = stringify(this.#queue).replace(/[\u2028\u2029]/g, ' ');
    this.#queue = [];
    this.#sentAt = now();
    new this.#Script(`//[${this.#sentAt},${messages}]`, { filename: 'tickscope:message' });
  }
}

/**
 * Reports the calls of `performance.mark` and `measure`. An observer would not hear of them
 * before the event loop turns, which in a busy script is never.
 * @param {Channel} channel
 */
function watchMarks(channel) {
  const prototype = Object.getPrototypeOf(performance);
  const origin = now() - performance.now();
  for (const method of ['mark', 'measure']) {
    prototype[method] = new Proxy(prototype[method], {
      apply(original, self, args) {
        const entry = Reflect.apply(original, self, args);
        const duration = method === 'measure' ? entry.duration : null;
        const name = entry.name.toWellFormed();
        channel.post({ mark: { name, duration } }, origin + entry.startTime + entry.duration);
        return entry;
      },
    });
  }
}

/**
 * Reports each time that a timer is held up, and sends what is queued.
 * @param {Channel} channel
 * @param {Require} load
 * @param {() => void} [alsoOnBeat]
 * @returns {() => void} a last beat, for when the thread exits
 */
function watchEventLoop(channel, load, alsoOnBeat) {
  let due = now();
  const beat = () => {
    const duration = now() - due;
    if (duration >= STALL_MS) channel.post({ stall: { duration } });
    alsoOnBeat?.();
    channel.sendIfDue();
    due = now() + HEARTBEAT_MS;
  };
  load('node:timers').setInterval(beat, HEARTBEAT_MS).unref();
  return beat;
}

/**
 * V8 logs no event when an array changes its elements kind, but it logs the map at each cache
 * miss. These misses tell the recorder which map is which kind. The map of sparse arrays is left
 * for the program to make, so that the log names the line that does.
 */
function revealArrayMaps() {
  /** @type {any[]} */
  const arrays = [[1], [, 1], [1.5], [, 1.5], [{}], [, {}]];
  const read = () => [
    arrays[0].tickscope$PackedSmi,
    arrays[1].tickscope$HoleySmi,
    arrays[2].tickscope$PackedDouble,
    arrays[3].tickscope$HoleyDouble,
    arrays[4].tickscope$Packed,
    arrays[5].tickscope$Holey,
  ];
  // A function has no caches until it has run a few times.
  for (let call = 0; call < 20; call++) read();
}

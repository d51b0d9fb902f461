// `node:readline`: splits a stream into lines. A terminal does its own line editing.
'use strict';

const EventEmitter = require('events');
const { coded, defineMissing } = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const { StringDecoder } = require('string_decoder');

class Interface extends EventEmitter {
  #decoder = new StringDecoder('utf8');
  #unfinished = '';
  /** Whether the last chunk ended in a carriage return, which a line feed may yet follow. */
  #afterReturn = false;
  /** @type {((line: string) => void) | undefined} */
  #answer;
  #prompt;
  closed = false;
  terminal = false;

  /** @param {any} options Or the input. @param {any} [output] */
  constructor(options, output) {
    super();
    if (!options?.input) options = { input: options, output };
    this.input = options.input;
    this.output = options.output;
    this.#prompt = options.prompt ?? '> ';
    const listeners = {
      data: (chunk) => this.write(chunk),
      error: (error) => this.emit('error', error),
      end: () => {
        const last = this.#unfinished + this.#decoder.end();
        if (last) this.#deliver(last);
        this.close();
      },
    };
    for (const name in listeners) this.input.on(name, listeners[name]);
    this.once('close', () => {
      for (const name in listeners) this.input.removeListener(name, listeners[name]);
    });
    options.signal?.addEventListener('abort', () => this.close());
    this.input.resume();
  }

  /** @type {(chunk: string | Uint8Array) => void} As if it came from the input. */
  write(chunk) {
    const text = this.#decoder.write(chunk);
    if (text === '') return;
    const lines = text.slice(this.#afterReturn && text[0] === '\n' ? 1 : 0).split(/\r\n?|\n/);
    this.#afterReturn = text.endsWith('\r');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop();
    for (const line of lines) this.#deliver(line);
  }

  /** @type {(line: string) => void} */
  #deliver(line) {
    const answer = this.#answer;
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit('line', line);
  }

  /** @type {(query: string, ...rest: any[]) => void} The last argument takes the answer. */
  question(query, ...rest) {
    if (this.closed) throw coded(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.#answer = rest.at(-1);
    this.input.resume();
    this.output?.write(query);
  }

  prompt() {
    this.input.resume();
    this.output?.write(this.#prompt);
  }

  /** @type {(prompt: string) => void} */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  /** @type {() => string} */
  getPrompt() {
    return this.#prompt;
  }

  /** @type {() => this} */
  pause() {
    this.input.pause();
    this.emit('pause');
    return this;
  }

  /** @type {() => this} */
  resume() {
    this.input.resume();
    this.emit('resume');
    return this;
  }

  close() {
    if (this.closed) return;
    this.pause().closed = true;
    this.emit('close');
  }

  [Symbol.dispose]() {
    this.close();
  }

  /** @type {() => AsyncIterator<string>} The input waits while many lines are unread. */
  [Symbol.asyncIterator]() {
    const lines = new (require('stream').Readable)({
      objectMode: true,
      highWaterMark: 1024,
      read: () => this.closed || this.input.resume(),
    });
    lines.on('close', () => this.close());
    if (this.closed) lines.push(null);
    this.on('line', (line) => lines.push(line) || this.input.pause());
    this.on('error', (error) => lines.destroy(error));
    this.on('close', () => lines.push(null));
    return lines[Symbol.asyncIterator]();
  }
}

/** @type {(code: (...numbers: any[]) => string) => (stream: any, ...rest: any[]) => boolean} */
const escapeWriter =
  (code) =>
  (stream, ...rest) => {
    const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
    return stream?.write(code(...rest), callback) ?? true;
  };

/** @type {(distance: number, back: string, forth: string) => string} */
const movement = (distance, back, forth) =>
  distance ? `\x1b[${Math.abs(distance)}${distance < 0 ? back : forth}` : '';

module.exports = {
  Interface,
  /** @type {(options: object, output?: object) => Interface} */
  createInterface: (options, output) => new Interface(options, output),
  clearLine: escapeWriter((direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`),
  clearScreenDown: escapeWriter(() => '\x1b[0J'),
  cursorTo: escapeWriter((x, y) =>
    typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`,
  ),
  moveCursor: escapeWriter((dx, dy) => movement(dx, 'D', 'C') + movement(dy, 'A', 'B')),
};
defineLazy(module.exports, 'promises', () => require('readline/promises'));
defineMissing(module.exports, 'readline', 'emitKeypressEvents');

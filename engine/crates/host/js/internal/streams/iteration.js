// Between readable streams and iterators.
'use strict';

const { coded, invalidType, unsupported } = require('internal/errors');
const { queueTick } = require('internal/loop');
const { finished } = require('internal/streams/finished');

/** @type {(source: any) => { read: Function, destroy: Function }} A stream's way to read `source`. */
function pullFrom(source) {
  if (typeof source === 'string' || source instanceof require('buffer').Buffer) source = [source];
  const isAsync = Boolean(source?.[Symbol.asyncIterator]);
  if (!isAsync && !source?.[Symbol.iterator])
    throw invalidType('iterable', 'an instance of Iterable', source);
  const iterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  let isPulling = false;
  return {
    async read() {
      if (isPulling) return;
      isPulling = true;
      try {
        for (let wantsMore = true; wantsMore;) {
          const { done, value } = isAsync ? await iterator.next() : iterator.next();
          const chunk = typeof value?.then === 'function' ? await value : value;
          if (chunk === null && !done)
            throw coded(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
          wantsMore = this.push(done ? null : chunk);
        }
      } catch (error) {
        this.destroy(error);
      }
      isPulling = false;
    },

    destroy(error, done) {
      const close = async () =>
        error && iterator.throw ? iterator.throw(error) : iterator.return?.();
      close().then(
        () => queueTick(done, error),
        (thrown) => queueTick(done, thrown || error),
      );
    },
  };
}

/** @type {(stream: any, options?: { destroyOnReturn?: boolean }) => AsyncGenerator<unknown>} */
async function* chunksOf(stream, options) {
  let wake;
  /** @type {Error | null | undefined} Null after a clean end. */
  let outcome;
  const notify = () => wake?.();
  stream.on('readable', notify);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    outcome = error ?? null;
    notify();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    if (outcome === undefined && options?.destroyOnReturn !== false) stream.destroy();
    else {
      stream.removeListener('readable', notify);
      stopWatching();
    }
  }
}

/** Each takes a stream and one argument, and gives the chunks of a new stream. */
const OPERATORS = {
  async *map(source, change) {
    for await (const chunk of source) yield change(chunk);
  },
  async *filter(source, accepts) {
    for await (const chunk of source) if (await accepts(chunk)) yield chunk;
  },
  async *flatMap(source, expand) {
    for await (const chunk of source) yield* await expand(chunk);
  },
  async *drop(source, count) {
    for await (const chunk of source) if (count-- <= 0) yield chunk;
  },
  async *take(source, count) {
    if (count <= 0) return;
    for await (const chunk of source) {
      yield chunk;
      if (--count <= 0) return;
    }
  },
};

const methods = {
  /** @type {() => AsyncGenerator<unknown>} */
  [Symbol.asyncIterator]() {
    return chunksOf(this);
  },

  /** @type {(options?: { destroyOnReturn?: boolean }) => AsyncGenerator<unknown>} */
  iterator(options) {
    return chunksOf(this, options);
  },

  /** @type {() => Promise<unknown[]>} */
  toArray() {
    return Array.fromAsync(this);
  },

  /** @type {(visit: Function) => Promise<void>} */
  async forEach(visit) {
    for await (const chunk of this) await visit(chunk);
  },

  /** @type {(accepts: Function) => Promise<unknown>} */
  async find(accepts) {
    for await (const chunk of this) if (await accepts(chunk)) return chunk;
  },

  /** @type {(accepts: Function) => Promise<boolean>} */
  async some(accepts) {
    for await (const chunk of this) if (await accepts(chunk)) return true;
    return false;
  },

  /** @type {(accepts: Function) => Promise<boolean>} */
  async every(accepts) {
    for await (const chunk of this) if (!(await accepts(chunk))) return false;
    return true;
  },

  /** @type {(combine: Function, initial?: unknown) => Promise<unknown>} */
  async reduce(combine, ...total) {
    for await (const chunk of this)
      total[0] = total.length > 0 ? await combine(total[0], chunk) : chunk;
    if (total.length === 0)
      throw coded(
        TypeError,
        'ERR_MISSING_ARGS',
        'Reduce of an empty stream requires an initial value',
      );
    return total[0];
  },
};
for (const [name, operator] of Object.entries(OPERATORS)) {
  methods[name] = function (argument, options) {
    if (options?.concurrency > 1) throw unsupported(`The concurrency option of Readable.${name}`);
    return require('internal/streams/readable').Readable.from(operator(this, argument), {
      signal: options?.signal,
    });
  };
}

module.exports = { methods, pullFrom };

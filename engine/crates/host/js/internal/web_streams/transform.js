// `TransformStream`.
'use strict';

const { ReadableStream } = require('internal/web_streams/readable');
const { WritableStream } = require('internal/web_streams/writable');

class TransformStream {
  /** @param {Record<string, Function>} transformer @param {object} [writing] @param {object} [reading] */
  constructor(transformer = {}, writing, reading) {
    let output;
    let input;
    let isOpen = true;
    /** @type {PromiseWithResolvers<void> | undefined} While the reader wants no more. */
    let demand = Promise.withResolvers();
    const release = () => {
      demand?.resolve();
      demand = undefined;
    };
    const refuseInput = (error) => {
      isOpen = false;
      input.error(error);
      release();
    };
    const controller = {
      get desiredSize() {
        return output.desiredSize;
      },
      enqueue(chunk) {
        output.enqueue(chunk);
        if (output.desiredSize <= 0) demand ??= Promise.withResolvers();
      },
      error(error) {
        output.error(error);
        refuseInput(error);
      },
      terminate() {
        if (isOpen) output.close();
        refuseInput(new TypeError('Invalid state: TransformStream has been terminated'));
      },
    };
    const guarded = async (action) => {
      try {
        await action();
      } catch (error) {
        controller.error(error);
        throw error;
      }
    };
    const transform = transformer.transform ?? controller.enqueue;
    const started = Promise.withResolvers();

    const source = {
      start: (given) => void (output = given),
      pull: release,
      cancel(reason) {
        refuseInput(reason);
        return transformer.cancel?.(reason);
      },
    };
    const sink = {
      start(given) {
        input = given;
        return guarded(() => started.promise);
      },
      async write(chunk) {
        await demand?.promise;
        if (isOpen) await guarded(() => transform.call(transformer, chunk, controller));
      },
      async close() {
        await guarded(() => transformer.flush?.(controller));
        if (isOpen) output.close();
      },
      abort(reason) {
        output.error(reason);
        return transformer.cancel?.(reason);
      },
    };
    this.readable = new ReadableStream(source, { highWaterMark: 0, ...reading });
    this.writable = new WritableStream(sink, writing);
    started.resolve(transformer.start?.(controller));
  }
}

module.exports = { TransformStream };

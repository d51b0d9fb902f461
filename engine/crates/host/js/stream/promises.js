// `node:stream/promises`.
'use strict';

const { finished } = require('internal/streams/finished');
const { connect, isStream } = require('internal/streams/pipeline');

/** @type {(start: (callback: Function) => void) => Promise<unknown>} */
const promised = (start) =>
  new Promise((resolve, reject) =>
    start((error, value) => (error ? reject(error) : resolve(value))),
  );

/** @type {(last: any) => boolean} */
const isOptions = (last) =>
  typeof last === 'object' &&
  !isStream(last) &&
  !last?.[Symbol.iterator] &&
  !last?.[Symbol.asyncIterator];

module.exports = {
  /** @type {(stream: object, options?: object) => Promise<void>} */
  finished: (stream, options) => promised((callback) => finished(stream, options, callback)),

  /** @type {(...stages: unknown[]) => Promise<unknown>} The last argument may be options. */
  pipeline(...stages) {
    const options = isOptions(stages.at(-1)) ? stages.pop() : undefined;
    return promised((callback) => connect(stages, options ?? {}, callback));
  },
};

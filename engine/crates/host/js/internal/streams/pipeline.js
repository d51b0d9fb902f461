// `stream.pipeline`: streams, iterables and functions, joined so that one failure ends them all.
'use strict';

const { abortError, checkType, coded } = require('internal/errors');
const { queueTick } = require('internal/loop');
const { finished } = require('internal/streams/finished');
const { Readable } = require('internal/streams/readable');

/** @type {(stage: any) => boolean} */
const isStream = (stage) => typeof stage?.on === 'function';

/** @type {(stages: any[], options: { signal?: AbortSignal, end?: boolean }, callback: Function) => any} */
function connect(stages, options, callback) {
  if (stages.length === 1 && Array.isArray(stages[0])) [stages] = stages;
  if (stages.length < 2)
    throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "streams" argument must be specified');
  const controller = new (require('internal/web_events').AbortController)();
  const context = { signal: controller.signal };
  const unfinished = new Set();
  let pending = 0;
  let failure;
  let result;

  const stop = (error) => {
    // A stream that closed early is more often the effect of a failure than its cause.
    if (!failure || failure.code === 'ERR_STREAM_PREMATURE_CLOSE') failure = error;
    for (const stream of unfinished) stream.destroy?.(failure);
    unfinished.clear();
    controller.abort();
  };
  const abort = () => stop(abortError(options.signal));
  const stageDone = (error) => {
    if (error) stop(error);
    if (--pending > 0) return;
    options.signal?.removeEventListener('abort', abort);
    queueTick(callback, failure, result);
  };
  const watch = (stream, sides) => {
    pending++;
    unfinished.add(stream);
    finished(stream, sides, (error) => {
      if (!error) unfinished.delete(stream);
      stageDone(error);
    });
  };

  let previous;
  for (const [index, stage] of stages.entries()) {
    const isLast = index === stages.length - 1;
    if (isStream(stage) && index > 0) {
      const end = !isLast || (options.end !== false && !stage._isStdio);
      if (end) watch(stage, { readable: !isLast, writable: true });
      else stage.on('error', stop);
      previous.pipe(stage, { end });
      previous = stage;
      continue;
    }
    const inputs = index === 0 ? [context] : [previous, context];
    const output = typeof stage === 'function' ? stage(...inputs) : stage;
    if (isLast && typeof output?.then === 'function') {
      pending++;
      const succeed = (value) => {
        result = value;
        stageDone();
      };
      output.then(succeed, stageDone);
      continue;
    }
    previous = isStream(output) ? output : Readable.from(output);
    watch(previous, { readable: true, writable: false });
    if (isLast) previous.resume();
  }
  if (options.signal?.aborted) abort();
  else options.signal?.addEventListener('abort', abort);
  return previous;
}

/** @type {(...stages: any[]) => any} The last argument is the callback. */
function pipeline(...stages) {
  const callback = stages.pop();
  checkType(callback, 'streams[stream.length - 1]', 'function');
  return connect(stages, {}, callback);
}

module.exports = { connect, isStream, pipeline };

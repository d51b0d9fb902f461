// `stream.finished`. It also takes the streams of packages, which may have only the events.
'use strict';

const { abortError, checkType, coded, invalidType } = require('internal/errors');
const { queueTick } = require('internal/loop');

/** @type {(stream: any) => boolean} */
const hasReadableSide = (stream) =>
  stream._readableState
    ? stream._readableState.readable !== false
    : !stream._writableState && Boolean(stream.readable);

/** @type {(stream: any) => boolean} */
const hasWritableSide = (stream) =>
  stream._writableState
    ? stream._writableState.writable !== false
    : !stream._readableState && Boolean(stream.writable);

/**
 * Calls back once, when the stream has ended, failed or closed early. Gives what stops listening.
 * @type {(stream: any, options: any, callback?: (error?: Error) => void) => () => void}
 */
function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [undefined, options];
  checkType(callback, 'callback', 'function');
  if (typeof stream?.on !== 'function')
    throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  const { _readableState: reading, _writableState: writing } = stream;
  const state = writing ?? reading;
  const watchesEnd = options?.readable ?? hasReadableSide(stream);
  const watchesFinish = options?.writable ?? hasWritableSide(stream);
  let awaitsEnd = watchesEnd && !reading?.endEmitted;
  let awaitsFinish = watchesFinish && !writing?.finished;
  const willClose =
    state?.autoDestroy &&
    state.emitClose &&
    state.closed === false &&
    watchesEnd === hasReadableSide(stream) &&
    watchesFinish === hasWritableSide(stream);

  let isSettled = false;
  const settle = (...outcome) => {
    if (isSettled) return;
    isSettled = true;
    options?.signal?.removeEventListener('abort', abort);
    callback.apply(stream, outcome);
  };
  const abort = () => settle(abortError(options.signal));
  const settleIfDone = () => awaitsEnd || awaitsFinish || willClose || settle();
  const listeners = {
    end() {
      awaitsEnd = false;
      settleIfDone();
    },
    finish() {
      awaitsFinish = false;
      settleIfDone();
    },
    close() {
      const error = writing?.errored || reading?.errored;
      const isUnread = awaitsEnd && !(reading?.ended && reading.length === 0);
      if (error && error !== true) settle(error);
      else if (isUnread || (awaitsFinish && state))
        settle(coded(Error, 'ERR_STREAM_PREMATURE_CLOSE', 'Premature close'));
      else settle();
    },
  };
  if (options?.error !== false) listeners.error = settle;
  for (const name in listeners) stream.on(name, listeners[name]);
  if (state?.closed || (state?.errorEmitted && !willClose)) queueTick(listeners.close);
  else if (!awaitsEnd && !awaitsFinish) queueTick(settleIfDone);
  if (options?.signal?.aborted) queueTick(abort);
  else options?.signal?.addEventListener('abort', abort);
  return () => {
    isSettled = true;
    for (const name in listeners) stream.removeListener(name, listeners[name]);
  };
}

module.exports = { finished };

// `node:stream`.
'use strict';

const { defineMissing } = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const { Duplex, PassThrough, Transform } = require('internal/streams/duplex');
const { finished } = require('internal/streams/finished');
const { Stream, addAbortSignal, defaultMarks } = require('internal/streams/lifecycle');
const { pipeline } = require('internal/streams/pipeline');
const { Readable } = require('internal/streams/readable');
const { Writable } = require('internal/streams/writable');

module.exports = Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  addAbortSignal,
  finished,
  pipeline,
  /** @type {(stream: any) => boolean} */
  isDestroyed: (stream) => Boolean(stream?.destroyed),
  /** @type {(stream: any) => boolean} */
  isDisturbed: (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  /** @type {(stream: any) => boolean} */
  isErrored: (stream) => Boolean(stream?.errored),
  /** @type {(stream: any) => boolean | null} */
  isReadable: (stream) => stream?.readable ?? null,
  /** @type {(stream: any) => boolean | null} */
  isWritable: (stream) => stream?.writable ?? null,
  /** @type {(objectMode: boolean) => number} */
  getDefaultHighWaterMark: (objectMode) => defaultMarks[objectMode ? 'objects' : 'bytes'],
  /** @type {(objectMode: boolean, mark: number) => void} */
  setDefaultHighWaterMark(objectMode, mark) {
    defaultMarks[objectMode ? 'objects' : 'bytes'] = mark;
  },
});
defineLazy(Stream, 'promises', () => require('stream/promises'));
for (const name of ['finished', 'pipeline'])
  defineLazy(
    Stream[name],
    Symbol.for('nodejs.util.promisify.custom'),
    () => require('stream/promises')[name],
    false,
  );
defineMissing(Stream, 'stream', 'compose duplexPair');
defineMissing(Readable, 'stream.Readable', 'fromWeb toWeb');
defineMissing(Readable.prototype, 'stream.Readable.prototype', 'compose');
defineMissing(Writable, 'stream.Writable', 'fromWeb toWeb');
defineMissing(Duplex, 'stream.Duplex', 'from fromWeb toWeb');

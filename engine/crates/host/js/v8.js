// `node:v8`: start-up snapshots and heap statistics.
'use strict';

const { checkType, coded, defineMissing } = require('internal/errors');
const native = require('internal/native');
const { program } = require('internal/snapshot');

/** @type {(callback: Function, data: unknown) => () => void} */
function whileBuilding(callback, data) {
  if (!native.isBuildingSnapshot()) {
    throw coded(
      Error,
      'ERR_NOT_BUILDING_SNAPSHOT',
      'Operation cannot be invoked when not building startup snapshot; run with --build-snapshot',
    );
  }
  checkType(callback, 'callback', 'function');
  return () => callback(data);
}

const startupSnapshot = {
  /** @type {() => boolean} */
  isBuildingSnapshot: () => native.isBuildingSnapshot(),

  /** @type {(callback: Function, data?: unknown) => void} */
  addSerializeCallback(callback, data) {
    program.beforeSaving.push(whileBuilding(callback, data));
  },

  /** @type {(callback: Function, data?: unknown) => void} */
  addDeserializeCallback(callback, data) {
    program.afterResuming.push(whileBuilding(callback, data));
  },

  /** @type {(callback: Function, data?: unknown) => void} */
  setDeserializeMainFunction(callback, data) {
    program.main = whileBuilding(callback, data);
  },

  /** @type {(resume?: Function, data?: unknown) => void} Saves, and ends the run, after this job. */
  takeSnapshot(resume, data) {
    const main = whileBuilding(resume ?? (() => {}), data);
    if (resume) program.main = main;
    native.requestSnapshot();
  },
};

/** @type {() => Record<string, number>} */
function getHeapStatistics() {
  const [used, committed, limit] = native.heapStatistics();
  return {
    total_heap_size: committed,
    total_physical_size: committed,
    total_available_size: limit - used,
    used_heap_size: used,
    heap_size_limit: limit,
  };
}

module.exports = { startupSnapshot, getHeapStatistics };
defineMissing(
  module.exports,
  'v8',
  'serialize deserialize DefaultSerializer DefaultDeserializer GCProfiler cachedDataVersionTag getHeapCodeStatistics takeCoverage stopCoverage Serializer Deserializer getHeapSnapshot writeHeapSnapshot getHeapSpaceStatistics setFlagsFromString',
);

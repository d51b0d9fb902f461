// Runs first in `deno run`, within the program's own permissions. See `observe.js`.

const BYTES_PER_SAMPLE = 256 << 10;
const READ_COLLECTIONS_EVERY_MS = 100;
/** Each reading makes V8 collect the whole heap. */
const READ_HEAP_EVERY_MS = 10_000;
/** A heap of a gigabyte is marked in some 100 steps. */
const MOST_MARKING_STEPS = 5000;
const ELEMENTS_PER_MARKING_STEP = 200_000;

const COLLECTION_KINDS = { MarkSweepCompact: 'Major', IncrementalMarking: 'Step' };

/** @type {Require} */
const load = process.getBuiltinModule;

/**
 * @param {number} milliseconds
 * @param {() => void} work
 * @returns {(last?: boolean) => void} does the work if it is due, or if this is the last chance
 */
function every(milliseconds, work) {
  let doneAt = now();
  return (last) => {
    if (!last && now() - doneAt < milliseconds) return;
    work();
    doneAt = now();
  };
}

/** The collector's pauses, from one reading to the next. */
class Pauses {
  #profiler = Pauses.#start();
  #isMarking = false;

  static #start() {
    const profiler = new (load('node:v8').GCProfiler)();
    profiler.start();
    return profiler;
  }

  /** @returns {any[]} */
  read() {
    // Making the list can itself start a collection, so the next profiler is running by then.
    const finished = this.#profiler;
    this.#profiler = Pauses.#start();
    const pauses = finished.stop().statistics.filter((pause) => pause.gcType !== 'ProcessWeakCallbacks');
    const last = pauses.findLast((pause) => pause.gcType in COLLECTION_KINDS);
    if (last) this.#isMarking = last.gcType === 'IncrementalMarking';
    return pauses;
  }

  /**
   * V8 finishes its marking as it shuts down, and Deno 2.8 then crashes if pauses were ever watched.
   * Marking advances as memory is allocated.
   * @param {Channel} channel
   */
  finishMarking(channel) {
    this.read();
    if (!this.#isMarking) return;
    channel.post('finishing');
    channel.send();
    const ballast = [];
    for (let step = 0; this.#isMarking && step < MOST_MARKING_STEPS; step++) {
      ballast[0] = new Array(ELEMENTS_PER_MARKING_STEP);
      this.read();
    }
    channel.post('finished');
    channel.send();
  }
}

/**
 * Deno gives each pause's length but not its time, so they are spread over the time since the
 * last reading.
 * @param {Channel} channel
 * @param {Pauses} source
 */
function watchCollections(channel, source) {
  let since = now();
  return every(READ_COLLECTIONS_EVERY_MS, () => {
    const pauses = source.read();
    const step = (now() - since) / pauses.length;
    for (const { gcType, cost, beforeGC, afterGC } of pauses) {
      const collection = {
        kind: COLLECTION_KINDS[gcType] ?? 'Minor',
        duration: cost / 1e6,
        before: beforeGC.heapStatistics.usedHeapSize,
        after: afterGC.heapStatistics.usedHeapSize,
        committed: afterGC.heapStatistics.totalHeapSize,
      };
      channel.post({ collection }, (since += step));
    }
    since = now();
  });
}

/**
 * The inspector counts either all allocations or the living ones. This counts all.
 * @param {Channel} channel
 */
function sampleHeap(channel) {
  const session = new (load('node:inspector').Session)();
  session.connect();
  const start = () =>
    session.post('HeapProfiler.startSampling', {
      samplingInterval: BYTES_PER_SAMPLE,
      includeObjectsCollectedByMajorGC: true,
      includeObjectsCollectedByMinorGC: true,
    });
  let count = 0;
  /** @param {any} head the root of V8's tree */
  const report = (head) => {
    const heap = { frames: [], samples: [], freed: [] };
    const unvisited = [[null, head]];
    for (const [parent, { callFrame, selfSize, children }] of unvisited) {
      const { functionName, url, lineNumber, columnNumber } = callFrame;
      const frame = heap.frames.push([parent, functionName, url, lineNumber + 1, columnNumber + 1]) - 1;
      for (const child of children) unvisited.push([frame, child]);
      if (selfSize === 0) continue;
      heap.samples.push([++count, frame, selfSize]);
      heap.freed.push(count);
    }
    channel.post({ heap });
    channel.send();
  };
  start();
  return every(READ_HEAP_EVERY_MS, () => {
    channel.post('finishing');
    // Deno puts the answer off until the next tick, which at exit never comes.
    const { nextTick } = process;
    process.nextTick = (callback, ...args) => callback(...args);
    try {
      session.post('HeapProfiler.stopSampling', (_, result) => result && report(result.profile.head));
    } finally {
      process.nextTick = nextTick;
    }
    channel.post('finished');
    start();
  });
}

function main() {
  const channel = new Channel(load);
  const collections = typeof load('node:v8').GCProfiler === 'function';
  const mayInspect = () =>
    Deno.permissions.querySync({ name: 'sys', kind: 'inspector' }).state === 'granted';
  const heap = settings.heap && mayInspect();
  channel.post({ hello: { engine: `deno ${Deno.version.deno}`, collections, heap } });
  if (settings.heap) {
    const note = heap
      ? 'Deno reports what was allocated, but not what is still alive.'
      : 'To sample allocations, Deno needs --allow-sys=inspector.';
    channel.post({ note });
  }
  revealArrayMaps();
  watchMarks(channel);
  const pauses = collections ? new Pauses() : null;
  const readers = [pauses && watchCollections(channel, pauses), heap && sampleHeap(channel)].filter(Boolean);
  const lastBeat = watchEventLoop(channel, load, () => readers.forEach((read) => read()));
  const finish = () => {
    lastBeat();
    // What goes straight to the old space can grow for long after the last collection. Reading the
    // heap profiler collects it.
    const { used_heap_size: used, total_heap_size: committed } = load('node:v8').getHeapStatistics();
    readers.forEach((read) => read(true));
    channel.post({ size: { used, committed } });
    channel.send();
    pauses?.finishMarking(channel);
  };
  addEventListener('unload', finish);
  // Last, so that it sees what the program's own listeners do.
  addEventListener('beforeunload', () => {
    removeEventListener('unload', finish);
    addEventListener('unload', finish);
  });
}

main();

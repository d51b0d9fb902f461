// Runs first in every Node process and worker of a profiled command. See `observe.js`.

const fs = require('node:fs');
const path = require('node:path');

/** The versions whose heap profile `addon/v8.rs` can read, and whose writing `addon/log.rs` knows. */
const KNOWN_VERSIONS = { oldest: 20, newest: 26 };
/** The versions that log no positions for Maglev's code, and so hide what it has inlined. */
const BLIND_MAGLEV_VERSIONS = { oldest: 22, newest: 25 };

/**
 * @typedef {object} Addon
 * @property {(file: string, ...argv: string[]) => void} replaceProcess
 * @property {(report: string, now: number) => void} watchCollections
 * @property {() => void} reportHeapSize
 * @property {(ignore: 0 | 1) => void} ignoreTicks
 * @property {(flags: string) => void} setFlags
 * @property {(stem: string) => void} watchFloods
 * @property {(logs: string) => void} [gatherLogLines]
 * @property {() => void} sampleHeap
 * @property {() => void} finishHeap
 *
 * @typedef {{ file: string, args: string[], envPairs?: string[], uid?: number }} SpawnOptions
 */

/** @returns {Addon | undefined} nothing under `--no-addons`, or where it is not runnable */
function loadAddon() {
  try {
    const addon = { exports: {} };
    process.dlopen(addon, settings.addon);
    return addon.exports;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {string[]} argv
 * @returns {string[]} the shim's arguments, for it to run `file` with the profiling flags
 */
function throughShim(file, argv) {
  return ['tickscope-exec', settings.workspace, file, ...argv];
}

/** Starts again with the flags, as when a shell has run Node by its full path. */
function restartProfiled() {
  const options = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  const isPlainNode = /^node(js)?$/.test(path.basename(process.execPath));
  // A channel to the parent or an open inspector would not survive.
  if (isPlainNode && !process.channel && !/--inspect(-brk|-wait)?(=| |$)/.test(options)) {
    const argv = [process.argv0, ...process.execArgv, '--', ...process.argv.slice(1)];
    loadAddon()?.replaceProcess(settings.shim, ...throughShim(process.execPath, argv));
  }
  fs.writeFileSync(path.join(settings.logs, `missed-${process.pid}`), '');
}

/** Sends children that name Node by its full path, as `fork` does, through the shim. */
function followChildren() {
  const owner = process.geteuid();
  /** @param {SpawnOptions} options */
  const redirect = (options) => {
    if ((options.uid ?? process.geteuid()) !== owner) {
      // Another user cannot read the preload, and would fail to start.
      options.envPairs = options.envPairs?.map((pair) => pair.replace(settings.nodeOption, ''));
    } else if (options.file === process.execPath) {
      options.args = throughShim(options.file, options.args);
      options.file = settings.shim;
    }
    return options;
  };
  /** @type {ProxyHandler<Function>} */
  const handler = {
    apply(spawn, self, args) {
      if (typeof args[0] !== 'string') return Reflect.apply(spawn, self, [redirect({ ...args[0] })]);
      // Newer versions pass the file, arguments, folder, environment, stdio, flags and user.
      const options = redirect({ file: args[0], args: args[1], envPairs: args[3], uid: args[6] });
      [args[0], args[1], args[3]] = [options.file, options.args, options.envPairs];
      return Reflect.apply(spawn, self, args);
    },
  };
  // The bindings serve every function of `child_process`, and cost nothing to load.
  const silence = Object.getOwnPropertyDescriptor(process, 'noDeprecation');
  if (!silence) process.noDeprecation = true;
  const spawners = [process.binding('process_wrap').Process.prototype, process.binding('spawn_sync')];
  if (!silence) delete process.noDeprecation;
  for (const spawner of spawners) spawner.spawn = new Proxy(spawner.spawn, handler);
}

/** A tick that arrives while a new program is being loaded would kill it. */
function guardExecve(/** @type {Addon} */ addon) {
  process.execve = new Proxy(process.execve, {
    apply(execve, self, args) {
      addon.ignoreTicks(1);
      try {
        return Reflect.apply(execve, self, args);
      } finally {
        addon.ignoreTicks(0);
      }
    },
  });
}

/** @returns {number | null} the system's id of this thread, where `/proc` tells it */
function systemThreadId() {
  try {
    return Number(path.basename(fs.readlinkSync('/proc/thread-self')));
  } catch {
    return null;
  }
}

/** @param {boolean} isWorker */
function observeNode(isWorker) {
  const channel = new Channel(require);
  const addon = loadAddon();
  const worker = isWorker ? require('node:worker_threads').threadId : null;
  const report = addon && `report-${process.pid}-${now()}-${worker}`;
  const major = parseInt(process.versions.node, 10);
  const isAmong = ({ oldest, newest }) => major >= oldest && major <= newest;
  const heap = settings.heap && !!addon && isAmong(KNOWN_VERSIONS);
  // V8 aborts if a frozen flag is set.
  const setsFlags = !process.execArgv.some((flag) => /^--freeze[-_]flags/.test(flag));
  if (setsFlags && !isWorker) {
    addon?.watchFloods(path.join(settings.logs, `flood-${process.pid}`));
    if (isAmong(KNOWN_VERSIONS)) addon?.gatherLogLines?.(settings.logs);
    // Loading `node:v8` would slow every start.
    const setFlags = addon?.setFlags ?? require('node:v8').setFlagsFromString;
    if (isAmong(BLIND_MAGLEV_VERSIONS)) setFlags('--no-maglev-inlining');
    setFlags(settings.shapesFlag);
  }
  addon?.watchCollections(path.join(settings.logs, report), now());
  channel.post({
    hello: {
      engine: `node ${process.versions.node}`,
      command: ['node', ...(process.argv.length > 1 ? process.argv.slice(1) : process.execArgv)],
      parent: process.ppid,
      tid: systemThreadId(),
      worker,
      report,
      monotonic: process.platform === 'linux',
      collections: !!addon,
      heap,
      floods: setsFlags && !!addon,
    },
  });
  if (settings.heap && !heap) {
    channel.post({ note: `Allocations could not be sampled in this Node ${process.version}.` });
  }
  if (addon && process.execve && !isWorker) guardExecve(addon);
  revealArrayMaps();
  watchMarks(channel);
  const lastBeat = watchEventLoop(channel, require);
  if (heap) addon.sampleHeap();
  process.on('exit', () => {
    lastBeat();
    addon?.reportHeapSize();
    if (heap) {
      channel.post('finishing');
      channel.send();
      addon.finishHeap();
      channel.post('finished');
    }
    channel.send();
  });
}

function main() {
  // Loading `worker_threads` to ask would slow every start.
  const isWorker = process.abort.disabled === true;
  const isProfiled = settings.nodeFlags.every((flag) => process.execArgv.includes(flag));
  // A worker that is handed these flags refuses to start.
  const ours = [...settings.nodeFlags, settings.shapesFlag];
  process.execArgv = process.execArgv.filter((flag) => !ours.includes(flag));
  if (!isProfiled && !isWorker) restartProfiled();
  followChildren();
  if (isProfiled || isWorker) observeNode(isWorker);
}

// Deno and Bun may honour `NODE_OPTIONS` too, and so do versions of Node too old to record.
const isNode = !process.versions.deno && !process.versions.bun;
if (isNode && parseInt(process.versions.node, 10) >= 20) main();

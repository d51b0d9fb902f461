// `process`. Whatever differs from run to run is read on first use, and dropped by `forget`, so
// that a snapshot holds nothing of the process that made it.
'use strict';

const EventEmitter = require('events');
const { checked, checkType, defineMissing, invalidType } = require('internal/errors');
const { defineLazy } = require('internal/lazy');
const { queueTick } = require('internal/loop');
const native = require('internal/native');

/** The Node whose behaviour this host follows, for packages that check. */
const NODE_VERSION = '22.18.0';
const V8_VERSION = '12.4.254.21';

const process = new (class process extends EventEmitter {})();
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });

/** @type {Record<string, string>} Refilled in place, since programs keep `process.env`. */
const variables = {};
const env = new Proxy(variables, {
  set: (target, name, value) => Reflect.set(target, name, `${value}`),
});
/** @type {string | undefined} */
let directory;
let isExiting = false;

/** Whether the program has had `process.env`, and so may have kept it. */
let isEnvironmentShared = false;

/** @type {() => Record<string, string>} */
function readEnvironment() {
  isEnvironmentShared = true;
  for (const [name, value] of native.environment()) variables[name] = value;
  return env;
}

/** Drops all that has been read of this process. */
function forget() {
  for (const name of ['argv', 'argv0', 'execArgv', 'execPath', 'pid', 'ppid', 'platform', 'arch']) {
    defineLazy(process, name, () => native.processFact(name));
  }
  for (const name of Object.keys(variables)) delete variables[name];
  defineLazy(process, 'env', readEnvironment);
  directory = undefined;
  process.exitCode = undefined;
}

/** Carries on in a new process. */
function resume() {
  if (isEnvironmentShared) process.env = readEnvironment();
  for (const name of process.eventNames()) watchSignal(name, true);
}

/** @type {(name: string | symbol, wanted: boolean) => void} */
function watchSignal(name, wanted) {
  if (typeof name === 'string' && name.startsWith('SIG')) native.listenForSignal(name, wanted);
}

/** @type {(name: 'beforeExit' | 'exit') => number} The exit code, as the listeners leave it. */
function announce(name) {
  // Without listeners, ending must not depend on built-ins that the program may have changed.
  if (process._events[name]) process.emit(name, +(process.exitCode ?? 0));
  return +(process.exitCode ?? 0);
}

/** @type {() => number} */
function announceExit() {
  if (isExiting) return +(process.exitCode ?? 0);
  isExiting = true;
  return announce('exit');
}

/** @type {(previous?: [number, number]) => [number, number]} */
function hrtime(previous = [0, 0]) {
  const now = native.now();
  const seconds = Math.floor(now / 1e3);
  const nanoseconds = Math.floor((now - seconds * 1e3) * 1e6) - previous[1];
  const borrow = nanoseconds < 0 ? 1 : 0;
  return [seconds - previous[0] - borrow, nanoseconds + borrow * 1e9];
}
/** @type {() => bigint} */
hrtime.bigint = () => BigInt(Math.floor(native.now() * 1e6));

/** @type {() => Record<string, number>} */
function memoryUsage() {
  const [heapUsed, heapTotal] = native.heapStatistics();
  return { rss: native.residentBytes(), heapTotal, heapUsed, external: 0, arrayBuffers: 0 };
}
/** @type {() => number} */
memoryUsage.rss = () => native.residentBytes();

/** @type {(warning: string | Error, type?: string | { type?: string, code?: string, detail?: string }, code?: string) => void} */
function emitWarning(warning, type, code) {
  const options = typeof type === 'object' ? type : { type, code };
  if (typeof warning === 'string') {
    warning = Object.assign(new Error(warning), {
      name: typeof options?.type === 'string' ? options.type : 'Warning',
    });
    for (const key of ['code', 'detail'])
      if (typeof options?.[key] === 'string') warning[key] = options[key];
  }
  if (warning.name === 'DeprecationWarning' && process.noDeprecation) return;
  queueTick(() => {
    const head = `(tickscope:${process.pid}) ${warning.code ? `[${warning.code}] ` : ''}`;
    process.stderr.write(`${head}${warning}\n${warning.detail ? `${warning.detail}\n` : ''}`);
    process.emit('warning', warning);
  });
}

Object.assign(process, {
  title: 'tickscope',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, v8: V8_VERSION, tickscope: native.version() },
  release: { name: 'node' },
  config: { variables: {} },
  features: { inspector: false, require_module: true, typescript: 'transform' },
  hrtime,
  memoryUsage,
  emitWarning,

  /** @type {(callback: Function, ...args: unknown[]) => void} */
  nextTick(callback, ...args) {
    checkType(callback, 'callback', 'function');
    queueTick(callback, ...args);
  },

  /** @type {(code?: number | string) => never} */
  exit(code) {
    if (code != null && !Number.isInteger(Number(code)))
      throw invalidType('code', 'of type number', code);
    if (code !== undefined) process.exitCode = code;
    process.reallyExit(announceExit());
  },
  reallyExit: native.exit,

  /** @type {() => string} */
  cwd: () => (directory ??= checked(native.currentDirectory(), 'uv_cwd')),

  /** @type {(path: string) => void} */
  chdir(path) {
    checkType(path, 'directory', 'string');
    checked(native.changeDirectory(path), 'chdir', process.cwd(), path);
    directory = undefined;
  },

  /** @type {() => number} */
  uptime: () => native.now() / 1e3,

  /** @type {(previous?: { user: number, system: number }) => { user: number, system: number }} */
  cpuUsage(previous) {
    const [user, system] = native.cpuTime();
    return { user: user - (previous?.user ?? 0), system: system - (previous?.system ?? 0) };
  },

  /** @type {() => Record<string, number>} */
  resourceUsage: () => Object.fromEntries(native.resourceUsage()),

  /** @type {(name: string) => unknown} */
  getBuiltinModule(name) {
    const { isBuiltin, loadBuiltin } = require('internal/modules/builtins');
    return isBuiltin(name) ? loadBuiltin(name) : undefined;
  },

  /** @type {(mask?: number | string) => number} */
  umask: (mask) => native.umask(typeof mask === 'string' ? parseInt(mask, 8) : mask),
});
for (const id of ['uid', 'gid', 'euid', 'egid']) process[`get${id}`] = () => native.processFact(id);
defineLazy(process, 'allowedNodeEnvironmentFlags', () => new Set());
defineLazy(process, 'stdin', () => require('internal/stdin').stdin);
for (const name of ['stdout', 'stderr'])
  defineLazy(process, name, () => require('internal/stdio')[name]);
defineMissing(process, 'process', 'abort binding dlopen kill loadEnvFile');

// Node keeps these two listeners on `process` as well.
process.on('removeListener', (name) => watchSignal(name, process.listenerCount(name) > 0));
process.on('newListener', (name) => watchSignal(name, true));

forget();

module.exports = { process, forget, resume, announce, announceExit };

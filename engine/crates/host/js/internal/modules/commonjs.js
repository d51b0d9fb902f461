// `require`. It goes through the members of `Module` that packages are known to replace.
'use strict';

const { checkType, coded, unsupported } = require('internal/errors');
const { builtinModules, isBuiltin, loadBuiltin } = require('internal/modules/builtins');
const { queueTick } = require('internal/loop');
const native = require('internal/native');
const { process } = require('internal/process');

/** @typedef {Function | number} Compiled A CommonJS function, or the number of an ES module. */

/** @type {Map<string, number>} ES modules by path, with any query of their URL. */
const esModules = new Map();
/** @type {Map<string, Function>} Compiled for an `import`, and yet to run. */
const waiting = new Map();
/** @type {Map<string, string>} The file that a folder's request led to. */
const resolved = new Map();

/** @type {(path: string) => string} */
const folderOf = (path) => path.slice(0, path.lastIndexOf('/')) || '/';

/** @constructor @param {string} id @param {Module | null} [parent] */
function Module(id = '', parent) {
  this.id = id;
  this.path = folderOf(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  this.paths = undefined;
  Object.defineProperty(this, 'parent', {
    __proto__: null,
    value: parent,
    writable: true,
    configurable: true,
  });
  parent?.children?.push(this);
}

/** @type {(module: Module, filename: string) => Module} */
function place(module, filename) {
  module.filename = filename;
  module.path = folderOf(filename);
  module.paths = Module._nodeModulePaths(module.path);
  return module;
}

/** @type {(module: Module) => Function} */
function requireFor(module) {
  const require = (request) => module.require(request);
  require.resolve = (request, options) => Module._resolveFilename(request, module, false, options);
  require.resolve.paths = (request) =>
    isBuiltin(request) ? null : request[0] === '.' ? [module.path] : module.paths;
  require.main = process.mainModule;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

/** @type {(module: Module) => unknown[]} */
const argumentsFor = (module) => [
  module.exports,
  requireFor(module),
  module,
  module.filename,
  module.path,
];

/** @type {(filename: string, parent: string | undefined, query?: string) => Compiled} */
function compile(filename, parent, query = '') {
  const compiled =
    esModules.get(filename + query) ??
    waiting.get(filename) ??
    native.compileFile(filename, parent, query);
  if (typeof compiled === 'number') esModules.set(filename + query, compiled);
  else waiting.set(filename, compiled);
  return compiled;
}

/** @type {(module: Module, compiled: Compiled) => unknown} */
function run(module, compiled) {
  if (typeof compiled === 'number') {
    module.exports = require('internal/modules/esm').requireModule(compiled, module.filename);
    return undefined;
  }
  waiting.delete(module.filename);
  native.enterModule(compiled);
  try {
    return Reflect.apply(compiled, module.exports, argumentsFor(module));
  } finally {
    native.leaveModule();
  }
}

/** @type {(this: Module, source: string, filename: string) => unknown} */
function compileSource(source, filename) {
  if (this.filename === null) place(this, filename);
  return run(this, native.compileFile(filename, this.parent?.filename, '', source));
}

/** @type {(module: Module, filename: string) => void} */
function loadScript(module, filename) {
  // Only a program that has replaced `_compile` needs the source as a string.
  if (module._compile === compileSource) run(module, compile(filename, module.parent?.filename));
  else module._compile(native.readSource(filename), filename);
}

/** @type {(module: Module, filename: string) => void} */
function loadJson(module, filename) {
  try {
    module.exports = JSON.parse(native.readSource(filename));
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(`${filename}: ${error.message}`) : error;
  }
}

/** @type {(request: string, parent?: Module) => Error} */
function notFound(request, parent) {
  const requireStack = [];
  for (let module = parent; module; module = module.parent)
    requireStack.push(module.filename ?? module.id);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  return Object.assign(
    coded(Error, 'MODULE_NOT_FOUND', `Cannot find module '${request}'${trail}`),
    { requireStack },
  );
}

Object.assign(Module.prototype, {
  _compile: compileSource,

  /** @type {(request: string) => unknown} */
  require(request) {
    checkType(request, 'id', 'string');
    return Module._load(request, this, false);
  },

  /** @type {(filename: string) => void} */
  load(filename) {
    place(this, filename);
    const extension = filename.slice(filename.lastIndexOf('.'));
    (Module._extensions[extension] ?? Module._extensions['.js'])(this, filename);
    this.loaded = true;
  },
});

Object.assign(Module, {
  Module,
  builtinModules,
  isBuiltin,
  globalPaths: [],
  _cache: { __proto__: null },
  _extensions: {
    __proto__: null,
    '.js': loadScript,
    '.json': loadJson,
    '.node': (_, filename) => {
      throw unsupported(`The native addon ${filename}`);
    },
  },

  /** @type {(folder: string) => string[]} */
  _nodeModulePaths(folder) {
    const paths = [];
    for (; folder[0] === '/' && folder !== '/'; folder = folderOf(folder)) {
      if (!folder.endsWith('/node_modules')) paths.push(`${folder}/node_modules`);
    }
    paths.push('/node_modules');
    return paths;
  },

  /** @type {(request: string, parent?: Module, isMain?: boolean, options?: { paths?: string[] }) => string} */
  _resolveFilename(request, parent, isMain, options) {
    if (isBuiltin(request)) return request;
    const home = parent?.filename ? folderOf(parent.filename) : process.cwd();
    for (const folder of options?.paths?.map((path) => require('path').resolve(path)) ?? [home]) {
      const key = `${folder}\0${request}`;
      const known = resolved.get(key);
      const filename =
        known in Module._cache
          ? known
          : native.resolveModule(folder, request, false, parent?.filename);
      if (filename === undefined) continue;
      resolved.set(key, filename);
      return filename;
    }
    throw notFound(request, parent);
  },

  /** @type {(request: string, parent?: Module) => unknown} */
  _load(request, parent) {
    if (request.startsWith('node:')) return loadBuiltin(request);
    const filename = Module._resolveFilename(request, parent, false);
    if (filename in Module._cache) return Module._cache[filename].exports;
    if (isBuiltin(filename)) return loadBuiltin(filename);
    const module = (Module._cache[filename] = new Module(filename, parent));
    try {
      module.load(filename);
    } finally {
      if (!module.loaded) {
        delete Module._cache[filename];
        if (parent?.children?.at(-1) === module) parent.children.pop();
      }
    }
    return module.exports;
  },

  /** @type {(location: string | URL) => Function} */
  createRequire(location) {
    const filename = `${location}`.startsWith('file:')
      ? require('internal/url').fileURLToPath(location)
      : location;
    checkType(filename, 'filename', 'string');
    return requireFor(
      place(new Module(filename), filename.endsWith('/') ? `${filename}noop.js` : filename),
    );
  },
});

/** @type {(filename: string, compiled: Compiled) => import('../loop').Task | undefined} Nothing for an ES module. */
function runMain(filename, compiled) {
  if (typeof compiled === 'number') return void esModules.set(filename, compiled);
  const module = place(new Module('.', null), filename);
  process.mainModule = Module._cache[filename] = module;
  queueTick(() => (module.loaded = true));
  return { _callback: compiled, _this: module.exports, _args: argumentsFor(module) };
}

module.exports = { Module, compile, esModules, folderOf, runMain };

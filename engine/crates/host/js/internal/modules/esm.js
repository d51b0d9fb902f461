// `import`: finds and loads what a specifier names. The engine links and evaluates it.
'use strict';

const { coded, unsupported } = require('internal/errors');
const { isBuiltin, loadBuiltin } = require('internal/modules/builtins');
const { Module, compile, esModules, folderOf } = require('internal/modules/commonjs');
const native = require('internal/native');
const { process } = require('internal/process');

/** @type {Map<string, number>} Stand-ins for built-in, JSON and CommonJS modules. */
const standIns = new Map();

/** @type {(location: string) => string} */
const toPath = (location) =>
  location.startsWith('file:') ? require('internal/url').fileURLToPath(location) : location;

/** @type {(specifier: string, importer: string) => [filename: string | undefined, query: string]} */
function resolve(specifier, importer) {
  const isUrl = /^(file:|\.{0,2}\/)/.test(specifier);
  if (!isUrl && /^[a-z][\w+.-]*:/i.test(specifier))
    throw unsupported(`Importing from a ${specifier.split(':')[0]}: URL`);
  const [, request, query] = isUrl ? /^([^?#]*)(.*)$/s.exec(specifier) : ['', specifier, ''];
  const path = request.startsWith('file:')
    ? toPath(request)
    : isUrl && request.includes('%')
      ? decodeURIComponent(request)
      : request;
  return [native.resolveModule(folderOf(importer), path, true, importer), query];
}

/** @type {(specifier: string, importer: string) => Error} */
function notFound(specifier, importer) {
  const isPath = /^(file:|\.{0,2}\/)/.test(specifier);
  const name = isPath ? require('path').resolve(folderOf(importer), toPath(specifier)) : specifier;
  return coded(
    Error,
    'ERR_MODULE_NOT_FOUND',
    `Cannot find ${isPath ? 'module' : 'package'} '${name}' imported from ${importer}`,
  );
}

/** @type {(key: string, names: () => Iterable<string>, exportsOf: () => any) => number} */
function standIn(key, names, exportsOf) {
  if (!standIns.has(key)) {
    const named = [...names()].filter((name) => name !== 'default');
    const body = () => {
      const exports = exportsOf();
      const values = { __proto__: null, default: exports };
      for (const name of named) values[name] = exports?.[name];
      return values;
    };
    standIns.set(key, native.syntheticModule([...named, 'default'], body));
  }
  return standIns.get(key);
}

/** @type {(specifier: string, referrer: string | undefined, type?: string) => number} */
function load(specifier, referrer, type) {
  if (specifier.startsWith('node:') || isBuiltin(specifier)) {
    const exports = loadBuiltin(specifier);
    return standIn(
      specifier.replace(/^(node:)?/, 'node:'),
      () => Object.keys(exports),
      () => exports,
    );
  }
  const importer = referrer ? toPath(referrer) : `${process.cwd()}/`;
  const [filename, query] = resolve(specifier, importer);
  if (filename === undefined) throw notFound(specifier, importer);
  const exportsOf = () => Module._load(filename);
  if (filename.endsWith('.json') !== (type === 'json')) {
    const url = native.fileUrl(filename);
    if (type)
      throw coded(
        TypeError,
        'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE',
        `Module "${url}" is not of type "${type}"`,
      );
    throw coded(
      TypeError,
      'ERR_IMPORT_ATTRIBUTE_MISSING',
      `Module "${url}" needs an import attribute of "type: json"`,
    );
  }
  if (type === 'json') return standIn(filename, () => [], exportsOf);
  const isCommonJs =
    standIns.has(filename) || (filename in Module._cache && !esModules.has(filename));
  const compiled = isCommonJs ? undefined : compile(filename, importer, query);
  if (typeof compiled === 'number') return compiled;
  return standIn(
    filename,
    () => require('internal/modules/export_names').exportNames(filename),
    exportsOf,
  );
}

/** @type {(meta: object, url: string) => void} */
function fillImportMeta(meta, url) {
  const filename = toPath(url);
  /** @type {(specifier: string) => string} */
  function resolveUrl(specifier) {
    if (isBuiltin(specifier)) return specifier.replace(/^(node:)?/, 'node:');
    if (/^([a-z][\w+.-]*:|\.{0,2}\/)/i.test(specifier))
      return new (require('internal/url').URL)(specifier, url).href;
    const [found] = resolve(specifier, filename);
    if (found === undefined) throw notFound(specifier, filename);
    return native.fileUrl(found);
  }
  Object.assign(meta, {
    dirname: folderOf(filename),
    filename,
    main: filename === native.mainFile(),
    resolve: resolveUrl,
    url,
  });
}

/** @type {(number: number, filename: string) => unknown} What `require` gives for an ES module. */
function requireModule(number, filename) {
  const namespace = native.evaluateModule(number);
  if (!namespace) {
    throw coded(
      Error,
      'ERR_REQUIRE_ASYNC_MODULE',
      `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring ${filename}`,
    );
  }
  if ('module.exports' in namespace) return namespace['module.exports'];
  if (!('default' in namespace) || '__esModule' in namespace) return namespace;
  // Compiled `import x from` looks for this mark before it takes `default`.
  const marked = { __proto__: null, [Symbol.toStringTag]: 'Module' };
  for (const name of [...Object.keys(namespace), '__esModule'].sort()) {
    Object.defineProperty(marked, name, {
      get: () => name === '__esModule' || namespace[name],
      enumerable: true,
    });
  }
  return marked;
}

module.exports = { load, fillImportMeta, requireModule };

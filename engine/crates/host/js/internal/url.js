// `URL` and `URLSearchParams`. The natives parse; a URL keeps the parts that they return.
'use strict';

const { coded } = require('internal/errors');
const native = require('internal/native');

const INSPECT = Symbol.for('nodejs.util.inspect.custom');
/** In the order in which the natives give them. */
const PARTS = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
];

/** @type {(value: unknown) => string} */
const usv = (value) => `${value}`.toWellFormed();

/** @type {(params: URLSearchParams, search: string, onChange?: (search: string) => void) => URLSearchParams} */
let link;

class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs = [];
  /** @type {((search: string) => void) | undefined} Tells the URL that it belongs to. */
  #onChange;

  static {
    link = (params, search, onChange) => {
      params.#pairs = native.parseQuery(search.replace(/^\?/, ''));
      params.#onChange = onChange;
      return params;
    };
  }

  /** @param {string | Iterable<[string, string]> | Record<string, string>} [init] */
  constructor(init) {
    if (init == null) return;
    if (Object(init) !== init) return link(this, usv(init));
    for (const pair of init[Symbol.iterator] ? init : Object.entries(init)) {
      const parts = typeof pair === 'object' && pair?.[Symbol.iterator] ? [...pair] : [];
      if (parts.length !== 2)
        throw coded(
          TypeError,
          'ERR_INVALID_TUPLE',
          'Each query pair must be an iterable [name, value] tuple',
        );
      this.#pairs.push(parts.map(usv));
    }
  }

  /** @type {(pairs: [string, string][]) => void} */
  #change(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  /** @type {(name: unknown, value?: unknown) => (pair: [string, string]) => boolean} */
  static #matcher(name, value) {
    const [wantedName, wantedValue] = [usv(name), value === undefined ? value : usv(value)];
    return (pair) => pair[0] === wantedName && pair[1] === (wantedValue ?? pair[1]);
  }

  /** @type {number} */
  get size() {
    return this.#pairs.length;
  }

  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    this.#pairs.push([usv(name), usv(value)]);
    this.#change(this.#pairs);
  }

  /** @type {(name: string, value?: string) => void} */
  delete(name, value) {
    const matches = URLSearchParams.#matcher(name, value);
    this.#change(this.#pairs.filter((pair) => !matches(pair)));
  }

  /** @type {(name: string) => string | null} */
  get(name) {
    return this.#pairs.find(URLSearchParams.#matcher(name))?.[1] ?? null;
  }

  /** @type {(name: string) => string[]} */
  getAll(name) {
    return this.#pairs.filter(URLSearchParams.#matcher(name)).map((pair) => pair[1]);
  }

  /** @type {(name: string, value?: string) => boolean} */
  has(name, value) {
    return this.#pairs.some(URLSearchParams.#matcher(name, value));
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const matches = URLSearchParams.#matcher(name);
    const first = this.#pairs.find(matches);
    if (!first) return this.append(name, value);
    first[1] = usv(value);
    this.#change(this.#pairs.filter((pair) => pair === first || !matches(pair)));
  }

  sort() {
    this.#change(this.#pairs.sort(([a], [b]) => (a > b) - (a < b)));
  }

  /** @type {(visit: Function, receiver?: unknown) => void} */
  forEach(visit, receiver) {
    for (const [name, value] of this) visit.call(receiver, value, name, this);
  }

  /** @type {() => Generator<[string, string]>} */
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }

  /** @type {() => Generator<string>} */
  *keys() {
    for (const [name] of this) yield name;
  }

  /** @type {() => Generator<string>} */
  *values() {
    for (const [, value] of this) yield value;
  }

  /** @type {() => string} */
  toString() {
    return this.#pairs
      .map((pair) => pair.map((part) => native.encodeQueryPart(part)).join('='))
      .join('&');
  }

  /** @type {(depth: number, options: object, inspect: Function) => string} */
  [INSPECT](depth, options, inspect) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    const entries = this.#pairs.map((pair) =>
      pair.map((part) => inspect(part, options)).join(' => '),
    );
    const line = entries.join(', ');
    if (line.length > options.breakLength)
      return `${this.constructor.name} {\n  ${entries.join(',\n  ')} }`;
    return `${this.constructor.name} {${line && ` ${line} `}}`;
  }
}
URLSearchParams.prototype[Symbol.iterator] = URLSearchParams.prototype.entries;

/** @type {(input: unknown, base: unknown) => string[] | undefined} */
const tryParse = (input, base) =>
  native.parseUrl(usv(input), base === undefined ? base : usv(base));

/** @type {(input: unknown, base?: unknown) => string[]} */
function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts) return parts;
  throw Object.assign(
    coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL'),
    { input: `${input}` },
    base === undefined ? {} : { base: `${base}` },
  );
}

class URL {
  /** @type {string[]} */
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;

  static {
    PARTS.forEach((name, index) => {
      function get() {
        return this.#parts[index];
      }
      function set(value) {
        this.#parts =
          name === 'href' ? parse(value) : native.changeUrl(this.href, name, usv(value));
        if (this.#params) this.#link();
      }
      Object.defineProperty(this.prototype, name, {
        get,
        set: name === 'origin' ? undefined : set,
        enumerable: true,
        configurable: true,
      });
    });
  }

  /** @param {string | URL} input @param {string | URL} [base] */
  constructor(input, base) {
    this.#parts = parse(input, base);
  }

  /** @type {(input: string, base?: string) => boolean} */
  static canParse(input, base) {
    return tryParse(input, base) !== undefined;
  }

  /** @type {(input: string, base?: string) => URL | null} */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  /** @type {() => URLSearchParams} */
  #link() {
    this.#params ??= new URLSearchParams();
    return link(this.#params, this.search, (search) => {
      this.#parts = native.changeUrl(this.href, 'search', search);
    });
  }

  /** @type {URLSearchParams} */
  get searchParams() {
    return this.#params ?? this.#link();
  }

  /** @type {() => string} */
  toString() {
    return this.href;
  }

  /** @type {() => string} */
  toJSON() {
    return this.href;
  }

  /** @type {(depth: number, options: object, inspect: Function) => string | URL} */
  [INSPECT](depth, options, inspect) {
    if (depth < 0) return this;
    const shown = PARTS.toSpliced(-1, 0, 'searchParams').map((name) => [name, this[name]]);
    return `${this.constructor.name} ${inspect(Object.fromEntries(shown), options)}`;
  }
}

for (const { prototype, name } of [URL, URLSearchParams]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

/** @type {(url: string | URL) => string} */
function fileURLToPath(url) {
  const { protocol, hostname, pathname } = typeof url === 'string' ? new URL(url) : url;
  if (protocol !== 'file:')
    throw coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (hostname !== '') {
    throw coded(
      TypeError,
      'ERR_INVALID_FILE_URL_HOST',
      `File URL host must be "localhost" or empty on ${require('process').platform}`,
    );
  }
  if (/%2f/i.test(pathname))
    throw coded(
      TypeError,
      'ERR_INVALID_FILE_URL_PATH',
      'File URL path must not include encoded / characters',
    );
  return decodeURIComponent(pathname);
}

/** @type {(path: string) => URL} */
function pathToFileURL(path) {
  const absolute = require('path').resolve(path);
  const ending = path.endsWith('/') && absolute !== '/' ? '/' : '';
  return new URL(native.fileUrl(absolute) + ending);
}

module.exports = { URL, URLSearchParams, fileURLToPath, pathToFileURL };

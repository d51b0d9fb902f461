// `node:url`: the standard classes, and the older `parse`, `format` and `resolve`.
'use strict';

const { checkType, defineMissing } = require('internal/errors');
const { URL, URLSearchParams, fileURLToPath, pathToFileURL } = require('internal/url');

const SLASHED = /^(https?|ftp|gopher|file|wss?):$/;
const FIELDS = [
  'protocol',
  'slashes',
  'auth',
  'host',
  'port',
  'hostname',
  'hash',
  'search',
  'query',
  'pathname',
  'path',
  'href',
];

class Url {
  constructor() {
    for (const field of FIELDS) this[field] = null;
  }

  /** @type {() => string} */
  format() {
    return format(this);
  }
}

/** @type {(url: Url, authority: string) => void} */
function setAuthority(url, authority) {
  const [, auth, hostname, port] = /^(?:(.*)@)?(.*?)(?::(\d*))?$/s.exec(authority);
  url.auth = auth === undefined ? null : decodeURIComponent(auth);
  url.port = port || null;
  url.host = hostname.toLowerCase() + (port ? `:${port}` : '');
  url.hostname = hostname.toLowerCase().replace(/^\[(.*)\]$/, '$1');
}

/** @type {(text: string, parsesQuery?: boolean, slashesMeanHost?: boolean) => Url} */
function parse(text, parsesQuery, slashesMeanHost) {
  checkType(text, 'url', 'string');
  const url = new Url();
  const tidy = text.trim().replace(/^[^?#]*/, (head) => head.replaceAll('\\', '/'));
  const escaped = tidy.replace(
    /[\t\n\r "'<>\\^`{|}]/g,
    (unsafe) => `%${unsafe.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
  let [, protocol, rest, search, hash] = /^([a-z0-9.+-]+:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(
    escaped,
  );
  url.protocol = protocol?.toLowerCase() ?? null;
  if (rest.startsWith('//') && (protocol || slashesMeanHost)) {
    url.slashes = true;
    rest = rest.slice(2);
  }
  if (url.slashes || (protocol && !SLASHED.test(url.protocol) && url.protocol !== 'javascript:')) {
    const [authority] = /^[^/]*/.exec(rest);
    setAuthority(url, authority);
    rest = rest.slice(authority.length);
  }
  url.hash = hash ?? null;
  url.search = search ?? null;
  url.query = parsesQuery
    ? require('querystring').parse(search?.slice(1))
    : (search?.slice(1) ?? null);
  url.pathname = rest || (url.hostname && SLASHED.test(url.protocol) ? '/' : null);
  url.path = (url.pathname ?? '') + (search ?? '') || null;
  url.href = format(url);
  return url;
}

/** @type {(mark: string, text?: string) => string} */
const startingWith = (mark, text) => (!text || text.startsWith(mark) ? (text ?? '') : mark + text);

/** @type {(url: any, options?: { auth?: boolean, search?: boolean, fragment?: boolean }) => string} */
function format(url, { auth = true, search = true, fragment = true } = {}) {
  if (typeof url === 'string') return parse(url).href;
  if (url instanceof URL) {
    return Object.assign(
      new URL(url),
      auth || { username: '', password: '' },
      search || { search: '' },
      fragment || { hash: '' },
    ).href;
  }
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ':') : '';
  const hostname = url.hostname?.includes(':') ? `[${url.hostname}]` : url.hostname;
  let host = url.host || (hostname ? hostname + (url.port ? `:${url.port}` : '') : '');
  if (host && url.auth) host = `${encodeURIComponent(url.auth).replace('%3A', ':')}@${host}`;
  let pathname = (url.pathname ?? '').replace(/[#?]/g, encodeURIComponent);
  if (url.slashes || protocol === 'file:' || (host && SLASHED.test(protocol))) {
    host = `//${host}`;
    pathname = startingWith('/', pathname);
  }
  const query = startingWith('?', url.search || require('querystring').stringify(url.query));
  return protocol + host + pathname + query.replaceAll('#', '%23') + startingWith('#', url.hash);
}

/** @type {(from: string, to: string) => string} */
function resolve(from, to) {
  const url = new URL(to, new URL(from, 'relative://'));
  if (url.protocol !== 'relative:') return url.href;
  const isRooted = from.startsWith('/') || to.startsWith('/');
  return url.host
    ? url.href.slice(url.protocol.length)
    : (url.pathname + url.search + url.hash).slice(isRooted ? 0 : 1);
}

/** @type {(domain: string) => string} */
const domainToASCII = (domain) => URL.parse(`ws://${domain}`)?.hostname ?? '';

module.exports = {
  URL,
  URLSearchParams,
  Url,
  fileURLToPath,
  pathToFileURL,
  parse,
  format,
  resolve,
  domainToASCII,
};
defineMissing(module.exports, 'url', 'domainToUnicode urlToHttpOptions');

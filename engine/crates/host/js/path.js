// `node:path`, for POSIX.
'use strict';

const { checkType, defineMissing } = require('internal/errors');

/** Finds a part that is `.`, `..` or empty. Most paths have none, and need no work. */
const IRREGULAR = /^\.{0,2}$|^\.\.?\/|\/\.{0,2}(?:\/|$)/;

/** @type {(path: string, isAbsolute: boolean) => string[]} Its parts, with `.` and `..` applied. */
function segments(path, isAbsolute) {
  const kept = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment !== '..') kept.push(segment);
    else if (kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (!isAbsolute) kept.push(segment);
  }
  return kept;
}

/** @type {(path: string) => [number, number]} Where its last part starts and ends. */
function lastSegment(path) {
  checkType(path, 'path', 'string');
  let end = path.length;
  while (end > 0 && path[end - 1] === '/') end--;
  return [end === 0 ? 0 : path.lastIndexOf('/', end - 1) + 1, end];
}

/** @type {(path: string) => boolean} */
function isAbsolute(path) {
  checkType(path, 'path', 'string');
  return path[0] === '/';
}

/** @type {(path: string) => string} */
function normalize(path) {
  const root = isAbsolute(path) ? '/' : '';
  if (!IRREGULAR.test(path)) return path;
  const normal = root + segments(path, root !== '').join('/') || '.';
  return path.endsWith('/') && normal !== '/' ? `${normal}/` : normal;
}

/** @type {(...paths: string[]) => string} */
function join(...paths) {
  for (const path of paths) checkType(path, 'path', 'string');
  return normalize(paths.filter(Boolean).join('/'));
}

/** @type {(...paths: string[]) => string} */
function resolve(...paths) {
  let joined = '';
  for (let index = paths.length - 1; index >= -1 && joined[0] !== '/'; index--) {
    const path = index < 0 ? require('process').cwd() : paths[index];
    if (typeof path !== 'string') checkType(path, `paths[${index}]`, 'string');
    if (path) joined = joined ? `${path}/${joined}` : path;
  }
  return IRREGULAR.test(joined) ? `/${segments(joined, true).join('/')}` : joined;
}

/** @type {(from: string, to: string) => string} */
function relative(from, to) {
  checkType(from, 'from', 'string');
  checkType(to, 'to', 'string');
  const [source, target] = [from, to].map((path) => segments(resolve(path), true));
  let shared = 0;
  while (shared < source.length && source[shared] === target[shared]) shared++;
  return source.slice(shared).fill('..').concat(target.slice(shared)).join('/');
}

/** @type {(path: string) => string} */
function dirname(path) {
  const [start] = lastSegment(path);
  if (start <= 1) return path[0] === '/' ? '/' : '.';
  return start === 2 && path[0] === '/' ? '//' : path.slice(0, start - 1);
}

/** @type {(path: string, suffix?: string) => string} */
function basename(path, suffix) {
  const [start, end] = lastSegment(path);
  const base = path.slice(start, end);
  if (suffix === undefined) return base;
  checkType(suffix, 'suffix', 'string');
  if (suffix === path) return '';
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

/** @type {(path: string) => string} */
function extname(path) {
  const base = basename(path);
  const dot = base.lastIndexOf('.');
  return dot > 0 && base !== '..' ? base.slice(dot) : '';
}

/** @typedef {{ root: string, dir: string, base: string, ext: string, name: string }} Parts */

/** @type {(path: string) => Parts} */
function parse(path) {
  const [start, end] = lastSegment(path);
  const root = isAbsolute(path) ? '/' : '';
  const base = path.slice(start, end);
  const ext = extname(base);
  return {
    root,
    dir: start > 1 ? path.slice(0, start - 1) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

/** @type {(parts: Partial<Parts>) => string} */
function format(parts) {
  checkType(parts, 'pathObject', 'object');
  const { root, name, ext } = parts;
  const dir = parts.dir || root;
  const base = parts.base || `${name || ''}${ext && ext[0] !== '.' ? '.' : ''}${ext || ''}`;
  if (!dir) return base;
  return dir === root ? dir + base : `${dir}/${base}`;
}

const win32 = { sep: '\\', delimiter: ';' };
defineMissing(
  win32,
  'path.win32',
  'resolve normalize join relative toNamespacedPath dirname basename extname format parse',
);
/** @type {(path: string) => boolean} Portable code asks this on every system. */
win32.isAbsolute = (path) => /^([a-z]:)?[\\/]/i.test(path);

/** @type {(path: string) => string} */
const toNamespacedPath = (path) => path;

module.exports = {
  resolve,
  normalize,
  isAbsolute,
  join,
  relative,
  toNamespacedPath,
  dirname,
  basename,
  extname,
  format,
  parse,
  sep: '/',
  delimiter: ':',
  win32,
};
module.exports.posix = module.exports;
defineMissing(module.exports, 'path', 'matchesGlob');

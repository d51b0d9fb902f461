// The names that `import` may take from a CommonJS file. They must be known before it runs, so,
// as in Node, they are read from the usual ways of writing an export.
'use strict';

const { Module } = require('internal/modules/commonjs');
const native = require('internal/native');

const ASSIGNED =
  /exports(?:\.([\w$]+)|\[['"]([^'"]+)['"]\])\s*=(?!=)|exports\s*,\s*['"]([^'"]+)['"]\s*,/g;
const LITERAL = /module\.exports\s*=\s*\{/g;
const REEXPORTED = /(?:module\.exports\s*=|__export(?:Star)?\()\s*require\(['"]([^'"]+)['"]\)/g;
/** How Babel and Rollup write `export *`: the keys of a required module, copied in a loop. */
const COPIED = /Object\.keys\(([\w$]+)\)\.forEach\(function ?\([\w$]+\) ?\{\s*if ?\([\w$]+ ?[!=]== ?['"]default/g;
const REQUIRED = /(?:var|let|const) ([\w$]+) ?= ?(?:_interopRequireWildcard\()?require\(['"]([^'"]+)['"]\)/g;
const LITERAL_ENTRY =
  /(?:\s|\/\/.*|\/\*[^]*?\*\/)*(?:\.\.\.\s*(?:require\(['"]([^'"]+)['"]\)|[\w$]+)|([\w$]+)|['"]([^'"]+)['"](?=\s*:))(?:\s*:\s*[\w$]+(?![\w$])|(?!\s*:)(?![\w$]))\s*(,?)/y;

/** @type {(filename: string, names?: Set<string>, seen?: Set<string>) => Set<string>} */
function exportNames(filename, names = new Set(), seen = new Set()) {
  seen.add(filename);
  const source = native.readSource(filename);
  const requests = [...source.matchAll(REEXPORTED)].map((match) => match[1]);
  const copied = new Set([...source.matchAll(COPIED)].map((match) => match[1]));
  for (const [, variable, request] of copied.size > 0 ? source.matchAll(REQUIRED) : [])
    if (copied.has(variable)) requests.push(request);
  for (const match of source.matchAll(ASSIGNED)) names.add(match[1] ?? match[2] ?? match[3]);
  for (const match of source.matchAll(LITERAL)) {
    LITERAL_ENTRY.lastIndex = match.index + match[0].length;
    for (let entry; (entry = LITERAL_ENTRY.exec(source));) {
      const [, request, word, quoted, comma] = entry;
      if (request) requests.push(request);
      if (word ?? quoted) names.add(word ?? quoted);
      if (!comma) break;
    }
  }
  for (const request of requests) {
    let target;
    try {
      target = Module._resolveFilename(request, { filename });
    } catch {
      // It may be on a path that never runs. If it does run, `require` will say what is wrong.
      continue;
    }
    if (/^\/.*\.c?[jt]s$/.test(target) && !seen.has(target)) exportNames(target, names, seen);
  }
  return names;
}

module.exports = { exportNames };

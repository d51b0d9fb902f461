// `node:querystring`.
'use strict';

/** @type {(text: string) => string} Malformed escapes stay as they are. */
function unescape(text) {
  return `${text}`.replace(/(%[\da-f]{2})+/gi, (run) =>
    require('buffer').Buffer.from(run.replaceAll('%', ''), 'hex').toString(),
  );
}

/** @type {(value: unknown) => string} */
function escape(value) {
  const isShown = ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value);
  return isShown ? encodeURIComponent(value) : '';
}

/** @type {(query: string, separator?: string, equals?: string) => Record<string, string | string[]>} */
function parse(query, separator, equals) {
  const fields = { __proto__: null };
  for (const pair of typeof query === 'string'
    ? query.split(separator || '&').filter(Boolean)
    : []) {
    const [rawName, ...rest] = pair.replaceAll('+', ' ').split(equals || '=');
    const [name, value] = [unescape(rawName), unescape(rest.join(equals || '='))];
    if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = name in fields ? [fields[name], value] : value;
  }
  return fields;
}

/** @type {(fields: object, separator?: string, equals?: string) => string} */
function stringify(fields, separator, equals) {
  if (fields === null || typeof fields !== 'object') return '';
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().map((value) => escape(name) + (equals || '=') + escape(value)),
  );
  return pairs.join(separator || '&');
}

module.exports = { parse, stringify, escape, unescape, decode: parse, encode: stringify };

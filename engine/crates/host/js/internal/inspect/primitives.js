// How inspect shows values that are not objects.
'use strict';

const NAMED_ESCAPES = {
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\f': '\\f',
  '\r': '\\r',
  '\\': '\\\\',
};
const NEEDS_ESCAPE = /[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]/gu;
/** A shorter string stays on one line even where it overflows. */
const SHORTEST_SPLIT = 17;

/** @type {(text: string) => string} */
function escape(text) {
  return text.replace(NEEDS_ESCAPE, (character) => {
    const hex = character.charCodeAt(0).toString(16).toUpperCase();
    return (
      NAMED_ESCAPES[character] ??
      (hex.length > 2 ? `\\u${hex.toLowerCase()}` : `\\x${hex.padStart(2, '0')}`)
    );
  });
}

/** @type {(text: string) => string} Uses the first kind of quote that needs no escaping. */
function quote(text) {
  const escaped = escape(text);
  if (!text.includes("'")) return `'${escaped}'`;
  if (!text.includes('"')) return `"${escaped}"`;
  if (!text.includes('`') && !text.includes('${')) return `\`${escaped}\``;
  return `'${escaped.replaceAll("'", "\\'")}'`;
}

/** @type {(count: number, noun: string) => string} */
const more = (count, noun) => `... ${count} more ${noun}${count > 1 ? 's' : ''}`;

/** @type {(number: number | bigint, separators?: boolean) => string} */
function numberText(number, separators) {
  let text = Object.is(number, -0) ? '-0' : `${number}`;
  if (separators && /^-?[\d.]+$/.test(text)) {
    const [whole, fraction] = text.split('.');
    text = whole.replace(/\B(?=(\d{3})+$)/g, '_');
    if (fraction) text += `.${fraction.replace(/\d{3}(?=\d)/g, '$&_')}`;
  }
  return typeof number === 'bigint' ? `${text}n` : text;
}

/** @type {(text: string, options: import('./index').Options, indent: number) => string} */
function showString(text, { stylize, maxStringLength, compact, breakLength }, indent) {
  const rest =
    text.length > maxStringLength ? more(text.length - maxStringLength, 'character') : '';
  if (rest) text = text.slice(0, maxStringLength);
  const overflows = text.length >= SHORTEST_SPLIT && text.length > breakLength - indent - 4;
  const lines = compact !== true && overflows ? text.split(/(?<=\n)/) : [text];
  return (
    lines.map((line) => stylize(quote(line), 'string')).join(` +\n${' '.repeat(indent + 2)}`) + rest
  );
}

/** @type {(value: unknown, options: import('./index').Options, indent: number) => string} */
function showPrimitive(value, options, indent) {
  const type = value === null ? 'null' : typeof value;
  if (type === 'string') return showString(value, options, indent);
  const isNumeric = type === 'number' || type === 'bigint';
  return options.stylize(
    isNumeric ? numberText(value, options.numericSeparator) : String(value),
    type,
  );
}

module.exports = { escape, quote, more, numberText, showPrimitive };

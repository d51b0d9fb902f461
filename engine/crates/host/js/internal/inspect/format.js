// `util.format`. It loads inspect only for values that need it.
'use strict';

/** @type {Function | undefined} */
let loadedInspect;

/** @type {(value: unknown, options?: object) => string} */
const inspect = (value, options) =>
  (loadedInspect ??= require('internal/inspect/index').inspect)(value, options);

/** @type {(number: number | bigint, options: { numericSeparator?: boolean }) => string} */
const showNumber = (number, { numericSeparator }) =>
  inspect(
    number,
    numericSeparator === undefined ? { colors: false } : { colors: false, numericSeparator },
  );

/** @type {(value: any) => boolean} Whether its author, and not the language, says how it prints. */
function hasOwnConversion(value) {
  let holder = value;
  while (
    holder !== null &&
    !Object.hasOwn(holder, 'toString') &&
    !Object.hasOwn(holder, Symbol.toPrimitive)
  ) {
    holder = Object.getPrototypeOf(holder);
  }
  if (holder === null || (typeof value.toString !== 'function' && !value[Symbol.toPrimitive]))
    return false;
  const constructor = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
  return (
    typeof constructor !== 'function' ||
    !Function.prototype.toString.call(constructor).endsWith('[native code] }')
  );
}

/** @type {(convert: (value: any) => number | bigint) => (value: unknown, options: object) => string} */
const numeric = (convert) => (value, options) =>
  showNumber(typeof value === 'symbol' ? NaN : convert(value), options);

/** @type {Record<string, (value: any, options: object) => string>} */
const CONVERSIONS = {
  __proto__: null,
  s(value, options) {
    if (typeof value === 'number' || typeof value === 'bigint') return showNumber(value, options);
    if (typeof value !== 'object' || value === null || hasOwnConversion(value))
      return String(value);
    return inspect(value, { ...options, compact: 3, colors: false, depth: 0 });
  },
  d: numeric((value) => (typeof value === 'bigint' ? value : Number(value))),
  i: numeric((value) => (typeof value === 'bigint' ? value : parseInt(value))),
  f: numeric(parseFloat),
  j(value) {
    try {
      return `${JSON.stringify(value)}`;
    } catch (error) {
      if (error instanceof TypeError && error.message.includes('circular')) return '[Circular]';
      throw error;
    }
  },
  o: (value, options) =>
    inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: inspect,
  c: () => '',
};

/** @type {(value: unknown, options: { colors?: boolean }) => string} */
function show(value, options) {
  if (typeof value === 'string') return value;
  const isSimple =
    typeof value === 'boolean' ||
    (typeof value === 'number' && value > -1000 && value < 1000 && value !== 0);
  return isSimple && !options.colors ? `${value}` : inspect(value, options);
}

/** @type {(options: object, values: unknown[]) => string} */
function formatList(options, values) {
  if (values.length === 0) return '';
  let next = 1;
  let text = show(values[0], options);
  if (typeof values[0] === 'string' && values.length > 1 && text.includes('%')) {
    const template = text;
    let copied = 0;
    text = '';
    for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', at + 2)) {
      const letter = template[at + 1];
      const convert = next < values.length ? CONVERSIONS[letter] : undefined;
      if (!convert && letter !== '%') continue;
      text += template.slice(copied, at) + (convert ? convert(values[next++], options) : letter);
      copied = at + 2;
    }
    text += template.slice(copied);
  }
  while (next < values.length) text += ` ${show(values[next++], options)}`;
  return text;
}

module.exports = { formatList, inspect };

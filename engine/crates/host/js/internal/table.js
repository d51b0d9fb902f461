// `console.table`.
'use strict';

const { inspect } = require('internal/inspect/index');
const { displayWidth } = require('internal/inspect/style');
const native = require('internal/native');

/** @typedef {[heading: string, cells: string[]]} Column Its cells may have holes. */

/** @type {(columns: Column[]) => string} */
function draw(columns) {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, cell) => Math.max(most, displayWidth(cell)), displayWidth(heading)),
  );
  const rule = (left, middle, right) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const row = (cells) =>
    `│ ${cells.map((cell, index) => cell + ' '.repeat(widths[index] - displayWidth(cell))).join(' │ ')} │`;
  const body = columns[0][1].map((_, index) => row(columns.map(([, cells]) => cells[index] ?? '')));
  return [
    rule('┌', '┬', '┐'),
    row(columns.map(([heading]) => heading)),
    rule('├', '┼', '┤'),
    ...body,
    rule('└', '┴', '┘'),
  ].join('\n');
}

/** @type {(data: object, wanted: string[] | undefined, show: (value: unknown) => string) => Column[]} */
function propertyColumns(data, wanted, show) {
  const rows = Object.keys(data);
  const byKey = { __proto__: null };
  const primitives = [];
  rows.forEach((name, index) => {
    const item = data[name];
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && !wanted) primitives[index] = show(item);
    for (const key of wanted ?? (isPrimitive ? [] : Object.keys(item))) {
      (byKey[key] ??= [])[index] = !isPrimitive && Object.hasOwn(item, key) ? show(item[key]) : '';
    }
  });
  return [
    ['(index)', rows],
    ...Object.entries(byKey),
    ...(primitives.length > 0 ? [['Values', primitives]] : []),
  ];
}

/** @type {(data: any, wanted: string[] | undefined, options: object) => string} */
function table(data, wanted, options) {
  const show = (value) => {
    const isWide =
      value !== null &&
      typeof value === 'object' &&
      !Array.isArray(value) &&
      Object.keys(value).length > 2;
    return inspect(value, {
      depth: isWide ? -1 : 0,
      maxArrayLength: 3,
      breakLength: Infinity,
      ...options,
    });
  };
  const kind = native.kindOf(data);
  if (!/^(Map|Set)/.test(kind)) return draw(propertyColumns(data, wanted, show));
  const [items, arePairs] = kind.endsWith('Iterator')
    ? native.iteratorPreview(data)
    : [[...data], kind === 'Map'];
  const indices = ['(iteration index)', items.map((_, index) => show(index))];
  if (!arePairs) return draw([indices, ['Values', items.map(show)]]);
  return draw([
    indices,
    ['Key', items.map(([key]) => show(key))],
    ['Values', items.map(([, value]) => show(value))],
  ]);
}

module.exports = { table };

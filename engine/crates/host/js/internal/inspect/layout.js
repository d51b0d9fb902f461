// Arranges the entries of an inspected object: on one line, in columns, or one a line.
'use strict';

const { displayWidth, stripEscapes } = require('internal/inspect/style');

/** The `, ` between entries. */
const GAP = 2;
const MOST_UNGROUPED = 6;

/**
 * Packs the short entries of a list into rows, aiming at a roughly square block.
 * @type {(entries: string[], list: ArrayLike<unknown>, options: import('./index').Options, indent: number) => string[]}
 */
function inColumns(entries, list, { maxArrayLength, breakLength, compact }, indent) {
  const cells = entries.length > maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const total = widths.reduce((sum, width) => sum + width + GAP, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const pitch = widest + GAP;
  const areAlike = total / pitch > 5 || widest <= 6;
  if (3 * pitch + indent >= breakLength || !areAlike) return entries;

  // A character is about 2.5 times as high as wide. Entries that are mostly short get more columns.
  const effectivePitch = Math.max(pitch - 3 - Math.sqrt(pitch - total / entries.length), 1);
  const square = Math.round(Math.sqrt(2.5 * effectivePitch * cells.length) / effectivePitch);
  const columns = Math.min(square, Math.floor((breakLength - indent) / pitch), compact * 4, 15);
  if (columns <= 1) return entries;

  const columnWidths = new Array(columns).fill(0);
  widths.forEach((width, index) => {
    columnWidths[index % columns] = Math.max(columnWidths[index % columns], width);
  });
  const alignRight = entries.every((_, index) => ['number', 'bigint'].includes(typeof list[index]));
  const rows = [];
  for (let first = 0; first < cells.length; first += columns) {
    const padded = cells.slice(first, first + columns).map((cell, column, row) => {
      const padding = ' '.repeat(columnWidths[column] - widths[first + column]);
      if (column === row.length - 1) return alignRight ? padding + cell : cell;
      return alignRight ? `${padding}${cell}, ` : `${cell}, ${padding}`;
    });
    rows.push(padded.join(''));
  }
  return rows.concat(entries.slice(cells.length));
}

/** @type {(entries: string[], used: number, label: string, options: import('./index').Options) => boolean} */
function fitsOneLine(entries, used, label, { breakLength, colors }) {
  let length = used + entries.length;
  if (length + entries.length > breakLength) return false;
  for (const entry of entries) length += (colors ? stripEscapes(entry) : entry).length;
  return length <= breakLength && !label.includes('\n');
}

/**
 * @typedef {object} Block
 * @property {string} label What stands before the bracket, such as `[Function: f]`.
 * @property {string} open
 * @property {string} close
 * @property {string[]} entries
 * @property {ArrayLike<unknown>} [list] Set if the entries may be put in columns.
 * @property {number} height How many levels lie below its last nested object.
 */

/** @type {(block: Block, options: import('./index').Options, indent: number) => string} */
function arrangeCompactly({ label, open, close, entries }, options, indent) {
  const head = label ? `${open} ${label}` : open;
  if (fitsOneLine(entries, 0, label, options)) return `${head} ${entries.join(', ')} ${close}`;
  const newline = `\n${' '.repeat(indent + 2)}`;
  return `${head}${head.length === 1 ? ' ' : newline}${entries.join(`,${newline}`)} ${close}`;
}

/** @type {(block: Block, options: import('./index').Options, indent: number) => string} */
function arrange(block, options, indent) {
  if (options.compact === true) return arrangeCompactly(block, options, indent);
  const { label, open, close, entries, list, height } = block;
  const head = label ? `${label} ${open}` : open;
  let rows = entries;
  if (typeof options.compact === 'number' && options.compact >= 1) {
    if (list && entries.length > MOST_UNGROUPED) rows = inColumns(entries, list, options, indent);
    const used = entries.length + indent + open.length + label.length + 10;
    if (
      height < options.compact &&
      rows.length === entries.length &&
      fitsOneLine(rows, used, label, options)
    ) {
      const line = rows.join(', ');
      if (!line.includes('\n')) return `${head} ${line} ${close}`;
    }
  }
  const newline = `\n${' '.repeat(indent)}`;
  return `${head}${newline}  ${rows.join(`,${newline}  `)}${newline}${close}`;
}

module.exports = { arrange };

// Terminal colours, and the width of text on a terminal.
'use strict';

const native = require('internal/native');

/** @type {Record<string, [number, number]>} The codes that turn each style on and off. */
const colors = {
  __proto__: null,
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  gray: [90, 39],
  grey: [90, 39],
  bgGray: [100, 49],
  framed: [51, 54],
  overlined: [53, 55],
};
['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'].forEach((name, hue) => {
  const background = `bg${name[0].toUpperCase()}${name.slice(1)}`;
  colors[name] = [30 + hue, 39];
  colors[background] = [40 + hue, 49];
  colors[`${name}Bright`] = [90 + hue, 39];
  colors[`${background}Bright`] = [100 + hue, 49];
});

/** @type {Record<string, string>} The colour of each kind of value. */
const styles = {
  __proto__: null,
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: 'red',
  module: 'underline',
};

/** @typedef {(text: string, kind: string) => string} Stylize */

/** @type {Stylize} */
function colored(text, kind) {
  const codes = colors[styles[kind]];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

/** @type {Stylize} */
const plain = (text) => text;

/** @type {(text: string) => string} */
function stripEscapes(text) {
  if (!text.includes('\x1b') && !text.includes('\x9b')) return text;
  return text.replace(/\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/g, '');
}

/** @type {(text: string) => number} The columns that it takes. */
const displayWidth = (text) => native.displayWidth(stripEscapes(text));

module.exports = { colors, styles, colored, plain, stripEscapes, displayWidth };

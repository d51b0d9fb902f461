// `node:readline/promises`.
'use strict';

const { defineMissing } = require('internal/errors');
const readline = require('readline');

class Interface extends readline.Interface {
  /** @type {(query: string) => Promise<string>} */
  question(query) {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

module.exports = {
  Interface,
  /** @type {(options: object, output?: object) => Interface} */
  createInterface: (options, output) => new Interface(options, output),
};
defineMissing(module.exports, 'readline/promises', 'Readline');

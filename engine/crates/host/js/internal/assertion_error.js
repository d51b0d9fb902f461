// `AssertionError`, and the messages that it writes when the program gives none.
'use strict';

const { inspect } = require('internal/inspect/index');

/** Past this many pairs of lines, a diff shows both sides whole. */
const LARGEST_DIFF = 1 << 22;
const HEADINGS = {
  __proto__: null,
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
};

/** @type {(value: unknown) => string} One property a line, so that lines can be compared. */
function expanded(value) {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  });
}

/** @type {(actual: string[], expected: string[]) => string[]} By longest common subsequence. */
function diffLines(actual, expected) {
  const added = (line) => `+ ${line}`;
  const removed = (line) => `- ${line}`;
  if (actual.length * expected.length > LARGEST_DIFF)
    return [...actual.map(added), ...expected.map(removed)];
  const same = (a, b) => a === b || a === `${b},` || `${a},` === b;
  const common = Array.from(
    { length: actual.length + 1 },
    () => new Uint32Array(expected.length + 1),
  );
  for (let a = actual.length - 1; a >= 0; a--) {
    for (let e = expected.length - 1; e >= 0; e--) {
      common[a][e] = same(actual[a], expected[e])
        ? common[a + 1][e + 1] + 1
        : Math.max(common[a + 1][e], common[a][e + 1]);
    }
  }
  const lines = [];
  let [a, e] = [0, 0];
  while (a < actual.length && e < expected.length) {
    if (same(actual[a], expected[e])) lines.push(`  ${[actual[a++], expected[e++]].sort()[1]}`);
    else if (common[a + 1][e] >= common[a][e + 1]) lines.push(added(actual[a++]));
    else lines.push(removed(expected[e++]));
  }
  return [...lines, ...actual.slice(a).map(added), ...expected.slice(e).map(removed)];
}

/** @type {(actual: unknown, expected: unknown, operator: string) => string} */
function inequalityMessage(actual, expected, operator) {
  const [left, right] = [expanded(actual), expanded(expected)];
  const objects = [actual, expected].filter((value) => Object(value) === value).length;
  if (left === right) return `Values have same structure but are not reference-equal:\n\n${left}\n`;
  const quotes = [actual, expected].filter((value) => typeof value === 'string').length * 2;
  if (objects === 0 && left.length + right.length - quotes <= 12)
    return `${HEADINGS[operator]}\n\n${left} !== ${right}\n`;
  const isIdentity = operator === 'strictEqual' && objects === 2;
  const heading = isIdentity
    ? 'Expected "actual" to be reference-equal to "expected":'
    : HEADINGS[operator];
  const lines = diffLines(left.split('\n'), right.split('\n'));
  if (objects === 0 && lines.length === 2 && left.length + right.length < 80) {
    const column = left.split('').findIndex((character, index) => character !== right[index]);
    if (column > 2) lines.push(`  ${' '.repeat(column)}^`);
  }
  return `${heading}\n+ actual - expected\n\n${lines.join('\n')}`;
}

/** @type {(actual: unknown, expected: unknown, operator: string) => string} */
function defaultMessage(actual, expected, operator) {
  switch (operator) {
    case 'strictEqual':
    case 'deepStrictEqual':
      return inequalityMessage(actual, expected, operator);
    case 'notStrictEqual':
    case 'notDeepStrictEqual': {
      const shown = expanded(actual);
      if (shown.includes('\n')) return `${HEADINGS[operator]}\n\n${shown}\n`;
      return HEADINGS[operator] + (shown.length > 5 ? '\n\n' : ' ') + shown;
    }
    case 'deepEqual':
      return `Expected values to be loosely deep-equal:\n\n${expanded(actual)}\n\nshould loosely deep-equal\n\n${expanded(expected)}`;
    case 'notDeepEqual':
      return `Expected "actual" not to be loosely deep-equal to:\n\n${expanded(actual)}`;
    default:
      return `${expanded(actual)} ${operator} ${expanded(expected)}`;
  }
}

class AssertionError extends Error {
  /** @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string, stackStartFn?: Function }} options */
  constructor({ message, actual, expected, operator, stackStartFn }) {
    super(message ?? defaultMessage(actual, expected, operator));
    Object.assign(this, {
      generatedMessage: message == null,
      code: 'ERR_ASSERTION',
      actual,
      expected,
      operator,
    });
    // The stack's first line has the code, which the name does not keep.
    Object.defineProperty(this, 'name', {
      value: 'AssertionError [ERR_ASSERTION]',
      writable: true,
      configurable: true,
    });
    Error.captureStackTrace(this, stackStartFn);
    void this.stack;
    this.name = 'AssertionError';
  }

  /** @type {() => string} */
  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

module.exports = { AssertionError };

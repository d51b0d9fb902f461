// `node:assert`.
'use strict';

const { AssertionError } = require('internal/assertion_error');
const { isDeepEqual } = require('internal/compare');
const { checkType, defineMissing, invalidType } = require('internal/errors');
const { inspect } = require('internal/inspect/index');
const native = require('internal/native');

/** @typedef {string | Error | undefined} Message The program's own, which replaces ours. */
/** @typedef {{ error: unknown } | undefined} Outcome What was thrown, if anything. */

/** @type {(message: Message, details: object, generated?: string) => never} */
function raise(message, details, generated) {
  if (message instanceof Error) throw message;
  throw Object.assign(new AssertionError({ ...details, message: message ?? generated }), {
    generatedMessage: message == null,
  });
}

/** @type {() => string | undefined} The text of the program's call, if that fits on its line. */
function callText() {
  const [before, after] = native.callerLine() ?? ['', ''];
  let depth = 0;
  for (const token of after.matchAll(/(['"`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token[0] === '(') depth++;
    if (token[0] === ')' && --depth === 0)
      return /[\w$.]{0,80}$/.exec(before.slice(-80))[0] + after.slice(0, token.index + 1);
  }
}

/** @type {(value: unknown, message?: Message) => void} */
function ok(value, message) {
  if (value) return;
  const call = message == null && callText();
  const generated = call ? `The expression evaluated to a falsy value:\n\n  ${call}\n` : undefined;
  raise(message, { actual: value, expected: true, operator: '==', stackStartFn: ok }, generated);
}

/** @type {(operator: string, holds: (actual: any, expected: any) => boolean) => (actual: unknown, expected: unknown, message?: Message) => void} */
const comparison = (operator, holds) =>
  function compare(actual, expected, message) {
    if (!holds(actual, expected))
      raise(message, { actual, expected, operator, stackStartFn: compare });
  };

/** @type {(operator: string, wanted: boolean, complaint: string) => (text: string, pattern: RegExp, message?: Message) => void} */
const matching = (operator, wanted, complaint) =>
  function match(actual, expected, message) {
    if (!(expected instanceof RegExp))
      throw invalidType('regexp', 'an instance of RegExp', expected);
    if (typeof actual === 'string' && expected.test(actual) === wanted) return;
    const generated = `The input ${complaint} the regular expression ${expected}. Input:\n\n${inspect(actual)}\n`;
    raise(message, { actual, expected, operator, stackStartFn: match }, generated);
  };

/** Names the properties of an error that were compared, in a message. */
class Comparison {}

/** @type {(error: any, expected: any) => string | undefined} How the error is not as expected. */
function mismatch(error, expected) {
  if (expected instanceof RegExp) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (typeof expected !== 'function') {
    const keys = Object.keys(expected).concat(expected instanceof Error ? ['name', 'message'] : []);
    const matches = (key) =>
      expected[key] instanceof RegExp && typeof error?.[key] === 'string'
        ? expected[key].test(error[key])
        : isDeepEqual(error?.[key], expected[key], true);
    if (keys.every(matches)) return undefined;
    const picked = (source) =>
      Object.assign(new Comparison(), Object.fromEntries(keys.map((key) => [key, source?.[key]])));
    return new AssertionError({
      actual: picked(error),
      expected: picked(expected),
      operator: 'deepStrictEqual',
    }).message;
  }
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (expected === Error || Error.isPrototypeOf(expected)) {
    const received =
      error instanceof Error
        ? `"${error.constructor.name}"\n\nError message:\n\n${error.message}`
        : `"${inspect(error, { depth: -1 })}"`;
    return `The error is expected to be an instance of "${expected.name}". Received ${received}`;
  }
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  return `The ${expected.name ? `"${expected.name}" ` : ''}validation function is expected to return "true". Received ${inspect(verdict)}\n\nCaught error:\n\n${error}`;
}

/** @type {(caller: Function, noun: string, outcome: Outcome, expected: any, message: Message) => void} */
function expectError(caller, noun, outcome, expected, message) {
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  const details = { actual: outcome?.error, expected, operator: caller.name, stackStartFn: caller };
  if (!outcome)
    raise(
      `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ''}${message ? `: ${message}` : '.'}`,
      details,
    );
  const complaint = expected && mismatch(outcome.error, expected);
  if (complaint) raise(message, details, complaint);
}

/** @type {(caller: Function, noun: string, outcome: Outcome, expected: any, message: Message) => void} */
function expectNoError(caller, noun, outcome, expected, message) {
  if (!outcome) return;
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  if (expected && mismatch(outcome.error, expected)) throw outcome.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${outcome.error?.message}"`;
  raise(text, { actual: outcome.error, expected, operator: caller.name, stackStartFn: caller });
}

/** @type {(action: Function) => Outcome} */
function attempt(action) {
  checkType(action, 'fn', 'function');
  try {
    action();
  } catch (error) {
    return { error };
  }
}

/** @type {(action: Function | Promise<unknown>) => Promise<Outcome>} */
async function settle(action) {
  const promise = typeof action === 'function' ? action() : action;
  if (typeof promise?.then !== 'function')
    throw invalidType('promiseFn', 'of type function or an instance of Promise', promise);
  return promise.then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** @type {(a: unknown, b: unknown) => boolean} */
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @typedef {(action: any, expected?: unknown, message?: Message) => any} Expectation */

const methods = {
  ok,
  AssertionError,
  equal: comparison('==', isLooselyEqual),
  notEqual: comparison('!=', (a, b) => !isLooselyEqual(a, b)),
  strictEqual: comparison('strictEqual', Object.is),
  notStrictEqual: comparison('notStrictEqual', (a, b) => !Object.is(a, b)),
  deepEqual: comparison('deepEqual', (a, b) => isDeepEqual(a, b, false)),
  notDeepEqual: comparison('notDeepEqual', (a, b) => !isDeepEqual(a, b, false)),
  deepStrictEqual: comparison('deepStrictEqual', (a, b) => isDeepEqual(a, b, true)),
  notDeepStrictEqual: comparison('notDeepStrictEqual', (a, b) => !isDeepEqual(a, b, true)),
  match: matching('match', true, 'did not match'),
  doesNotMatch: matching('doesNotMatch', false, 'was expected to not match'),

  /** @type {(message?: Message) => never} */
  fail: (message) => raise(message, { operator: 'fail', stackStartFn: methods.fail }, 'Failed'),

  /** @type {(error: any) => void} */
  ifError(error) {
    if (error == null) return;
    const text = `ifError got unwanted exception: ${typeof error.message === 'string' ? error.message : inspect(error)}`;
    raise(text, {
      actual: error,
      expected: null,
      operator: 'ifError',
      stackStartFn: methods.ifError,
    });
  },

  /** @type {Expectation} */
  throws: (action, expected, message) =>
    expectError(methods.throws, 'exception', attempt(action), expected, message),
  /** @type {Expectation} */
  doesNotThrow: (action, expected, message) =>
    expectNoError(methods.doesNotThrow, 'exception', attempt(action), expected, message),
  /** @type {Expectation} */
  rejects: async (action, expected, message) =>
    expectError(methods.rejects, 'rejection', await settle(action), expected, message),
  /** @type {Expectation} */
  doesNotReject: async (action, expected, message) =>
    expectNoError(methods.doesNotReject, 'rejection', await settle(action), expected, message),
};
defineMissing(methods, 'assert', 'partialDeepStrictEqual');

/** @type {typeof ok} */
const strict = (value, message) => ok(value, message);
Object.assign(strict, methods, {
  strict,
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});

module.exports = Object.assign(ok, methods, { strict });

// Errors with Node's codes and messages.
'use strict';

const native = require('internal/native');

/** @type {(value: unknown, options?: object) => string} */
const inspect = (value, options) => require('internal/inspect/index').inspect(value, options);

/** @type {(Type: ErrorConstructor, code: string, message: string) => Error & { code: string }} */
function coded(Type, code, message) {
  return Object.assign(new Type(message), { code });
}

/** @type {(problem: string) => Error} */
const invalidState = (problem) =>
  coded(TypeError, 'ERR_INVALID_STATE', `Invalid state: ${problem}`);

/** @type {(value: any) => string} */
function received(value) {
  if (value == null) return `${value}`;
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name
      ? `an instance of ${value.constructor.name}`
      : inspect(value, { depth: -1 });
  }
  const short = typeof value === 'string' && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${inspect(short)})`;
}

/** @type {(name: string, expected: string, value: unknown) => Error} */
function invalidType(name, expected, value) {
  const subject = name === 'first' ? 'first' : `"${name}"`;
  return coded(
    TypeError,
    'ERR_INVALID_ARG_TYPE',
    `The ${subject} argument must be ${expected}. Received ${received(value)}`,
  );
}

/** @type {(name: string, value: unknown, reason?: string) => Error} */
function invalidValue(name, value, reason = 'is invalid') {
  return coded(
    TypeError,
    'ERR_INVALID_ARG_VALUE',
    `The argument '${name}' ${reason}. Received ${inspect(value)}`,
  );
}

/** @type {(name: string, range: string, value: unknown) => Error} */
function outOfRange(name, range, value) {
  const shown = inspect(value, { numericSeparator: value > 2 ** 32 || value < -(2 ** 32) });
  return coded(
    RangeError,
    'ERR_OUT_OF_RANGE',
    `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`,
  );
}

/** @type {(value: unknown, name: string, type: string) => void} */
function checkType(value, name, type) {
  if (typeof value !== type || value === null) throw invalidType(name, `of type ${type}`, value);
}

/** @type {(value: any, name: string, least: number, most: number) => void} */
function checkInteger(value, name, least, most) {
  checkType(value, name, 'number');
  if (!Number.isInteger(value)) throw outOfRange(name, 'an integer', value);
  if (value < least || value > most) throw outOfRange(name, `>= ${least} and <= ${most}`, value);
}

/** @type {(errno: number, syscall: string, path?: string, dest?: string) => Error} */
function systemError(errno, syscall, path, dest) {
  const [code, description] = native.describeErrno(errno);
  const paths =
    (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const error = Object.assign(new Error(`${code}: ${description}, ${syscall}${paths}`), {
    errno,
    code,
    syscall,
  });
  return Object.assign(
    error,
    path === undefined ? {} : { path },
    dest === undefined ? {} : { dest },
  );
}

/**
 * Natives report a failed system call as a negative error number.
 * @type {<T>(result: T, syscall: string, path?: string, dest?: string) => T}
 */
function checked(result, syscall, path, dest) {
  if (typeof result === 'number' && result < 0) throw systemError(result, syscall, path, dest);
  return result;
}

/** @type {(signal: AbortSignal) => Error} */
function abortError(signal) {
  const error = new Error('The operation was aborted', { cause: signal.reason });
  return Object.assign(error, { code: 'ABORT_ERR', name: 'AbortError' });
}

/** @type {(api: string) => string} */
function runOnNode(api) {
  return `${api} is not part of tickscope's built-in engine. Profile this program on Node instead:\n\n    ${native.nodeCommand()}\n`;
}

/** @type {(api: string) => Error} */
const unsupported = (api) => coded(Error, 'ERR_UNSUPPORTED_API', runOnNode(api));

/** @type {(api: string) => Function} Can be imported and extended, and throws once it is used. */
function missingFunction(api) {
  return function missing() {
    throw unsupported(api);
  };
}

/** @type {(owner: object, ownerName: string, names: string) => void} */
function defineMissing(owner, ownerName, names) {
  for (const name of names.split(' ')) owner[name] = missingFunction(`${ownerName}.${name}`);
}

module.exports = {
  coded,
  invalidState,
  invalidType,
  invalidValue,
  outOfRange,
  checkType,
  checkInteger,
  checked,
  abortError,
  runOnNode,
  unsupported,
  missingFunction,
  defineMissing,
};

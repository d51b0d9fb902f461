// `util.parseArgs`.
'use strict';

const { coded } = require('internal/errors');

/** @typedef {Record<string, { type: 'string' | 'boolean', short?: string, multiple?: boolean, default?: unknown }>} Options */
/** @typedef {{ kind: string, index: number, name?: string, rawName?: string, value?: string, inlineValue?: boolean }} Token */

/** @type {(args: string[], options: Options) => Token[]} */
function tokenize(args, options) {
  const tokens = [];
  let index = 0;
  const takesValue = (name) => Object.hasOwn(options, name) && options[name].type === 'string';
  const addOption = (name, rawName, inline) => {
    const token = {
      kind: 'option',
      name,
      rawName,
      index,
      value: inline,
      inlineValue: inline === undefined ? undefined : true,
    };
    if (inline === undefined && takesValue(name) && index + 1 < args.length)
      Object.assign(token, { value: args[++index], inlineValue: false });
    tokens.push(token);
  };
  for (let isLiteral = false; index < args.length; index++) {
    const arg = args[index];
    if (isLiteral || !/^-./.test(arg)) tokens.push({ kind: 'positional', index, value: arg });
    else if (arg === '--') isLiteral = tokens.push({ kind: 'option-terminator', index }) > 0;
    else if (arg.startsWith('--')) {
      const [, name, inline] = /^--(.[^=]*)(?:=(.*))?$/s.exec(arg);
      addOption(name, `--${name}`, inline);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name =
          Object.keys(options).find((long) => options[long].short === arg[at]) ?? arg[at];
        addOption(name, `-${arg[at]}`, (takesValue(name) && arg.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
  return tokens;
}

/** @type {(token: Token, option: Options[string] | undefined) => void} */
function checkOption({ name, rawName, value, inlineValue }, option) {
  if (!option)
    throw coded(TypeError, 'ERR_PARSE_ARGS_UNKNOWN_OPTION', `Unknown option '${rawName}'`);
  const spelling = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  let problem;
  if (option.type === 'boolean' && value !== undefined)
    problem = `'${spelling}' does not take an argument`;
  if (option.type === 'string' && value === undefined)
    problem = `'${spelling} <value>' argument missing`;
  if (inlineValue === false && /^-./.test(value)) problem = `'${rawName}' argument is ambiguous.`;
  if (problem) throw coded(TypeError, 'ERR_PARSE_ARGS_INVALID_OPTION_VALUE', `Option ${problem}`);
}

/** @type {(config?: { args?: string[], options?: Options, strict?: boolean, allowPositionals?: boolean, allowNegative?: boolean, tokens?: boolean }) => object} */
function parseArgs(config = {}) {
  const {
    args = require('process').argv.slice(2),
    options = {},
    strict = true,
    allowPositionals = !strict,
  } = config;
  const tokens = tokenize(args, options);
  const values = { __proto__: null };
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === 'positional' && !allowPositionals) {
      throw coded(
        TypeError,
        'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL',
        `Unexpected argument '${token.value}'. This command does not take positional arguments`,
      );
    }
    if (token.kind === 'positional') positionals.push(token.value);
    if (token.kind !== 'option') continue;
    const isNegated =
      config.allowNegative && token.name.startsWith('no-') && !Object.hasOwn(options, token.name);
    const name = isNegated ? token.name.slice(3) : token.name;
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (strict) checkOption(token, option);
    if (option?.multiple) (values[name] ??= []).push(token.value ?? !isNegated);
    else values[name] = token.value ?? !isNegated;
  }
  for (const [name, option] of Object.entries(options))
    if (option.default !== undefined) values[name] ??= option.default;
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
}

module.exports = { parseArgs };

// util.parseArgs: splits a command line into tokens, and then gathers their values.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { process } from 'gyre:internal/process/process';

type Value = string | boolean;

interface Option {
  type: 'string' | 'boolean';
  short?: string;
  multiple?: boolean;
  default?: Value | Value[];
}

interface Config {
  args?: string[];
  options?: Record<string, Option>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

interface OptionToken {
  kind: 'option';
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  | OptionToken
  | { kind: 'positional'; index: number; value: string }
  | { kind: 'option-terminator'; index: number };

interface Parsed {
  values: Record<string, Value | Value[]>;
  positionals: string[];
  tokens?: Token[];
}

const usage = defineErrors({
  ERR_PARSE_ARGS_INVALID_OPTION_VALUE: [TypeError, (text: string) => text],
  ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL: [
    TypeError,
    (text: string) =>
      `Unexpected argument '${text}'. This command does not take positional arguments`,
  ],
  ERR_PARSE_ARGS_UNKNOWN_OPTION: [
    TypeError,
    (name: string, couldBePositional: boolean) =>
      couldBePositional
        ? `Unknown option '${name}'. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(name)}`
        : `Unknown option '${name}'`,
  ],
});

/** A copy that inherits nothing, so that a polluted Object.prototype sets no option. */
function ownOnly<T extends object>(source: T): T {
  return Object.assign(Object.create(null), source);
}

function checkedOption(name: string, given: Option): Option {
  const path = `options.${name}`;
  const option = ownOnly(check.object(path, given));
  const { type, short } = option;
  if (type !== 'string' && type !== 'boolean') {
    throw errors.ERR_INVALID_ARG_TYPE(`${path}.type`, "('string|boolean')", type);
  }
  if ('short' in option && check.string(`${path}.short`, short).length !== 1) {
    throw errors.ERR_INVALID_ARG_VALUE(`${path}.short`, short, 'must be a single character');
  }
  if ('multiple' in option) check.boolean(`${path}.multiple`, option.multiple);
  if (option.default === undefined) return option;
  const checkValue = type === 'string' ? check.string : check.boolean;
  if (!option.multiple) checkValue(`${path}.default`, option.default);
  else {
    const defaults: unknown[] = check.array(`${path}.default`, option.default);
    for (const [i, item] of defaults.entries()) checkValue(`${path}.default[${i}]`, item);
  }
  return option;
}

function* tokenize(args: string[], options: Map<string, Option>): Generator<Token> {
  const longName = (letter: string): string =>
    [...options].find(([, { short }]) => short === letter)?.[0] ?? letter;
  const takesValue = (name: string): boolean => options.get(name)?.type === 'string';
  let index = 0;

  function optionToken(name: string, rawName: string, attached: string | undefined): OptionToken {
    const token: OptionToken = {
      kind: 'option',
      name,
      rawName,
      index,
      value: attached,
      inlineValue: undefined,
    };
    if (attached !== undefined) token.inlineValue = true;
    else if (takesValue(name) && index + 1 < args.length) {
      token.value = args[++index];
      token.inlineValue = false;
    }
    return token;
  }

  for (let ended = false; index < args.length; index++) {
    const argument = args[index];
    if (ended || !/^-./s.test(argument)) yield { kind: 'positional', index, value: argument };
    else if (argument === '--') {
      ended = true;
      yield { kind: 'option-terminator', index };
    } else if (argument.startsWith('--')) {
      const [, name, attached] = /^--(.[^=]*)(?:=(.*))?/s.exec(argument) as string[];
      yield optionToken(name, `--${name}`, attached);
    } else {
      // A group of letters, in which one that takes a value takes all that follows it.
      for (let at = 1; at < argument.length; at++) {
        const name = longName(argument[at]);
        const attached = takesValue(name) ? argument.slice(at + 1) : '';
        yield optionToken(name, `-${argument[at]}`, attached || undefined);
        if (attached) break;
      }
    }
  }
}

function checkUse({ name, rawName, value, inlineValue }: OptionToken, option: Option): void {
  const spellings = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  let problem: string | undefined;
  if (option.type === 'boolean') {
    if (value !== undefined) problem = `Option '${spellings}' does not take an argument`;
  } else if (typeof value !== 'string') problem = `Option '${spellings} <value>' argument missing`;
  else if (!inlineValue && /^-./s.test(value)) {
    const alternative = rawName.startsWith('--') ? '' : ` or '${rawName}-XYZ'`;
    problem = [
      `Option '${rawName}' argument is ambiguous.`,
      `Did you forget to specify the option argument for '${rawName}'?`,
      `To specify an option argument starting with a dash use '--${name}=-XYZ'${alternative}.`,
    ].join('\n');
  }
  if (problem !== undefined) throw usage.ERR_PARSE_ARGS_INVALID_OPTION_VALUE(problem);
}

function programArguments(): string[] {
  const evaluating = process.execArgv.some((flag: string) =>
    /^(-e|-p|-pe|--eval|--print)(=|$)/.test(flag),
  );
  return process.argv.slice(evaluating ? 1 : 2);
}

export function parseArgs(given: Config = {}): Parsed {
  const config = ownOnly(given);
  const args = check.array('args', config.args ?? programArguments());
  const strict = check.boolean('strict', config.strict ?? true);
  const allowPositionals = check.boolean('allowPositionals', config.allowPositionals ?? !strict);
  const wantsTokens = check.boolean('tokens', config.tokens ?? false);
  const allowNegative = check.boolean('allowNegative', config.allowNegative ?? false);
  const declared = Object.entries(check.object('options', config.options ?? {}));
  const options = new Map(declared.map(([name, option]) => [name, checkedOption(name, option)]));

  const tokens = [...tokenize(args, options)];
  const parsed: Parsed = { values: Object.create(null), positionals: [] };
  const { values } = parsed;
  for (const token of tokens) {
    if (token.kind === 'positional') {
      if (!allowPositionals) throw usage.ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL(token.value);
      parsed.positionals.push(token.value);
    } else if (token.kind === 'option') {
      const negative = allowNegative && token.name.startsWith('no-');
      const negated = negative ? options.get(token.name.slice(3)) : undefined;
      const option = options.get(token.name) ?? (negated?.type === 'boolean' ? negated : undefined);
      if (strict) {
        if (!option) throw usage.ERR_PARSE_ARGS_UNKNOWN_OPTION(token.rawName, allowPositionals);
        checkUse(token, option);
      }
      if (negative && token.value === undefined) token.name = token.name.slice(3);
      if (token.name === '__proto__') continue;
      const value = token.value ?? !negative;
      const earlier = (values[token.name] ?? []) as Value[];
      values[token.name] = option?.multiple ? [...earlier, value] : value;
    }
  }
  for (const [name, option] of options) {
    if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  }
  if (wantsTokens) parsed.tokens = tokens;
  return parsed;
}

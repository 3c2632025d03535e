// printf-like formatting. Strings, and numbers in the usual style, never load inspect.
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { numberText } from 'gyre:internal/util/inspect/number';
import { defaultOptions, type InspectOptions } from 'gyre:internal/util/inspect/options';

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const naming = lazy(() => import('gyre:internal/util/inspect/naming'));

type Options = InspectOptions | undefined;

function numeral(value: number | bigint, options: Options): string {
  return numberText(value, options?.numericSeparator ?? defaultOptions.numericSeparator);
}

function asString(value: unknown, options: Options): string {
  if (typeof value === 'number' || typeof value === 'bigint') return numeral(value, options);
  if (typeof value !== 'object' || value === null || naming().describesItself(value)) {
    return String(value);
  }
  return inspection().inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function asJson(value: unknown): string {
  try {
    return `${JSON.stringify(value)}`;
  } catch (error) {
    if (error instanceof TypeError && error.message.startsWith('Converting circular structure')) {
      return '[Circular]';
    }
    throw error;
  }
}

function asNumber(value: unknown, parse: (text: string) => number, options: Options): string {
  if (typeof value === 'symbol') return 'NaN';
  const keep = typeof value === 'bigint' && parse !== Number.parseFloat;
  return numeral(keep ? value : parse(value as string), options);
}

function convert(specifier: string, value: unknown, options: Options): string | undefined {
  switch (specifier) {
    case 's':
      return asString(value, options);
    case 'd':
      return asNumber(value, Number, options);
    case 'i':
      return asNumber(value, Number.parseInt, options);
    case 'f':
      return asNumber(value, Number.parseFloat, options);
    case 'j':
      return asJson(value);
    case 'o':
      return inspection().inspect(value, {
        ...options,
        showHidden: true,
        showProxy: true,
        depth: 4,
      });
    case 'O':
      return inspection().inspect(value, options);
    case 'c':
      return '';
  }
  return undefined;
}

function asExtra(value: unknown, options: Options): string {
  if (typeof value === 'string') return value;
  if (!(options?.colors ?? defaultOptions.colors) && options?.stylize === undefined) {
    if (typeof value === 'number') return numeral(value, options);
    if (typeof value === 'boolean' || value === undefined || value === null) return `${value}`;
  }
  return inspection().inspect(value, options);
}

export function formatList(options: Options, args: readonly unknown[]): string {
  if (args.length === 0) return '';
  const template = args[0];
  let used = 1;
  let text = '';
  if (typeof template !== 'string' || args.length === 1) text = asExtra(template, options);
  else {
    let copied = 0;
    for (let at = template.indexOf('%'); at !== -1; at = template.indexOf('%', at + 2)) {
      const specifier = template[at + 1];
      let piece: string | undefined = '%';
      if (specifier !== '%') {
        piece = used < args.length ? convert(specifier, args[used], options) : undefined;
        if (piece === undefined) continue;
        used++;
      }
      text += template.slice(copied, at) + piece;
      copied = at + 2;
    }
    text += template.slice(copied);
  }
  while (used < args.length) text += ` ${asExtra(args[used++], options)}`;
  return text;
}

export function format(...args: unknown[]): string {
  return formatList(undefined, args);
}

export function formatWithOptions(inspectOptions: InspectOptions, ...args: unknown[]): string {
  if (typeof inspectOptions !== 'object' || inspectOptions === null) {
    throw errors.ERR_INVALID_ARG_TYPE('inspectOptions', 'object', inspectOptions);
  }
  return formatList(inspectOptions, args);
}

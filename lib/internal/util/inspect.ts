// util.inspect: its arguments and its settings. inspect/printer.ts does the work.
import * as check from 'gyre:internal/check';
import { colors, paint } from 'gyre:internal/util/colors';
import {
  customInspect,
  defaultOptions,
  defaultSettings,
  type InspectOptions,
  type Settings,
} from 'gyre:internal/util/inspect/options';
import { Printer } from 'gyre:internal/util/inspect/printer';
import { highlightRegExp } from 'gyre:internal/util/inspect/regexp';

export type { InspectOptions };

type Styles = Record<string, string | ((text: string) => string) | undefined>;

const styles: Styles = Object.assign(Object.create(null), {
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: highlightRegExp,
  module: 'underline',
});

function stylizeNoColor(text: string): string {
  return text;
}

function stylizeWithColor(text: string, role: string): string {
  const style = inspect.styles[role];
  if (style === undefined) return text;
  return typeof style === 'function' ? style(text) : paint(text, style);
}

/** The older form is `inspect(value, showHidden, depth, colors)`. */
export function inspect(
  value: unknown,
  options?: InspectOptions | boolean,
  ...older: [depth?: number | null, colors?: boolean]
): string {
  const settings: Settings = defaultSettings(stylizeNoColor);
  if (older[0] !== undefined) settings.depth = older[0];
  if (older[1] !== undefined) settings.colors = older[1];
  if (typeof options === 'boolean') settings.showHidden = options;
  else if (options) Object.assign(settings, options);
  if (settings.colors) settings.stylize = stylizeWithColor;
  settings.maxArrayLength ??= Infinity;
  settings.maxStringLength ??= Infinity;
  return new Printer(settings, inspect).print(value, 0);
}

inspect.custom = customInspect;
inspect.defaultOptions = defaultOptions;
Object.defineProperty(inspect, 'defaultOptions', {
  enumerable: false,
  get: () => defaultOptions,
  set(options: InspectOptions) {
    Object.assign(defaultOptions, check.object('options', options));
  },
});
inspect.colors = colors;
inspect.styles = styles;

// Primitives and property keys as inspect shows them.
import { numberText } from 'gyre:internal/util/inspect/number';
import type { Settings, Stylize } from 'gyre:internal/util/inspect/options';
import type { Key } from 'gyre:internal/util/kind';
import { counted } from 'gyre:internal/util/text';

const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\\']/gu;
const PLAIN_ASCII = /^[ -&(-[\]-~]*$/;
const SHORT_ESCAPES: Record<string, string | undefined> = {
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\f': '\\f',
  '\r': '\\r',
  '\\': '\\\\',
  "'": "\\'",
};
/** A string no longer than this stays on one line. */
const SHORT_STRING = 16;

function escapeUnit(unit: string): string {
  const hex = unit.charCodeAt(0).toString(16);
  if (hex.length > 2) return `\\u${hex}`;
  return SHORT_ESCAPES[unit] ?? `\\x${hex.toUpperCase().padStart(2, '0')}`;
}

/** In whichever quotes need no escaping. */
export function quoted(text: string): string {
  if (PLAIN_ASCII.test(text)) return `'${text}'`;
  if (text.includes("'")) {
    const mark = !text.includes('"') ? '"' : /`|\$\{/.test(text) ? undefined : '`';
    if (mark !== undefined) {
      return (
        mark + text.replace(NEEDS_ESCAPE, (unit) => (unit === "'" ? unit : escapeUnit(unit))) + mark
      );
    }
  }
  return `'${text.replace(NEEDS_ESCAPE, escapeUnit)}'`;
}

function stringText(whole: string, settings: Settings, indent: number): string {
  const { stylize, maxStringLength, breakLength } = settings;
  const cut = whole.length - maxStringLength;
  const text = cut > 0 ? whole.slice(0, maxStringLength) : whole;
  const fits = text.length <= SHORT_STRING || text.length <= breakLength - indent - 4;
  const shown =
    fits || settings.compact === true
      ? stylize(quoted(text), 'string')
      : text
          .split(/(?<=\n)/)
          .map((line) => stylize(quoted(line), 'string'))
          .join(` +\n${' '.repeat(indent + 2)}`);
  return cut > 0 ? `${shown}... ${counted(cut, 'more character')}` : shown;
}

export function primitiveText(value: unknown, settings: Settings, indent: number): string {
  if (typeof value === 'string') return stringText(value, settings, indent);
  if (typeof value === 'number' || typeof value === 'bigint') {
    return settings.stylize(numberText(value, settings.numericSeparator), typeof value);
  }
  return settings.stylize(String(value), value === null ? 'null' : typeof value);
}

export function keyText(key: Key, enumerable: boolean, stylize: Stylize): string {
  let text: string;
  if (typeof key === 'symbol')
    text = stylize(String(key).replace(NEEDS_ESCAPE, escapeUnit), 'symbol');
  else if (key === '__proto__') text = "['__proto__']";
  else if (/^[a-zA-Z_]\w*$/.test(key)) text = stylize(key, 'name');
  else text = stylize(quoted(key), 'string');
  return enumerable ? text : `[${text}]`;
}

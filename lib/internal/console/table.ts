// console.table: turns data into named columns, and draws them.
import * as check from 'gyre:internal/check';
import { type InspectOptions, inspect } from 'gyre:internal/util/inspect';
import { isObject, kindOf, type Properties } from 'gyre:internal/util/kind';
import { displayWidth } from 'gyre:internal/util/text';
import { isTypedArray } from 'gyre:internal/util/types';
import * as native from 'gyre:native/util';

/** A heading, and cells by row, among which there may be holes. */
type Column = [heading: string, cells: string[]];
type Show = (value: unknown) => string;

function draw(columns: Column[]): string {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((widest, cell) => Math.max(widest, displayWidth(cell)), displayWidth(heading)),
  );
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const row = (cells: string[]): string =>
    `│ ${cells.map((cell, i) => cell + ' '.repeat(widths[i] - displayWidth(cell))).join(' │ ')} │`;
  return [
    rule('┌', '┬', '┐'),
    row(columns.map(([heading]) => heading)),
    rule('├', '┼', '┤'),
    ...columns[0][1].map((_, i) => row(columns.map(([, cells]) => cells[i] ?? ''))),
    rule('└', '┴', '┘'),
  ].join('\n');
}

function iterationColumns(items: unknown[], paired: boolean, show: Show): Column[] {
  const cells = items.map(show);
  const values = paired ? cells.filter((_, i) => i % 2 === 1) : cells;
  const keys: Column[] = paired ? [['Key', cells.filter((_, i) => i % 2 === 0)]] : [];
  return [['(iteration index)', values.map((_, i) => show(i))], ...keys, ['Values', values]];
}

function propertyColumns(data: Properties, chosen: string[] | undefined, show: Show): Column[] {
  const rows = Object.keys(data);
  // An object, so that numeric headings come first and in order.
  const byHeading: Record<string, string[]> = Object.create(null);
  const primitives: string[] = [];
  rows.forEach((name, row) => {
    const item = data[name] as Properties;
    const primitive = Object(item) !== item;
    if (primitive && chosen === undefined) primitives[row] = show(item);
    for (const heading of chosen ?? (primitive ? [] : Object.keys(item))) {
      byHeading[heading] ??= [];
      if (!primitive && Object.hasOwn(item, heading)) byHeading[heading][row] = show(item[heading]);
    }
  });
  const values: Column[] = primitives.length > 0 ? [['Values', primitives]] : [];
  return [['(index)', rows], ...Object.entries(byHeading), ...values];
}

/** The table, or the data itself if it has no rows. */
export function tabulate(
  data: unknown,
  properties: string[] | undefined,
  style?: InspectOptions,
): unknown {
  if (properties !== undefined) check.array('properties', properties);
  if (!isObject(data)) return data;
  const show: Show = (value) => {
    const isRecord = isObject(value) && !Array.isArray(value) && !isTypedArray(value);
    const depth = isRecord && Object.keys(value).length > 2 ? -1 : 0;
    return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity, ...style });
  };
  if (/^(Map|Set)/.test(kindOf(data))) return draw(iterationColumns(...native.preview(data), show));
  return draw(propertyColumns(data, properties, show));
}

// Arranges an object's entries, which are already text, on one line, one to a line, or in columns.
import type { Settings } from 'gyre:internal/util/inspect/options';
import { displayWidth, stripVTControlCharacters } from 'gyre:internal/util/text';

export interface Block {
  /** Text that stands before the brackets, such as a function's name or an error's stack. */
  head: string;
  open: string;
  close: string;
  entries: string[];
}

const SEPARATOR = ', ';
/** Room left on a line for the key that the block may follow. */
const KEY_ALLOWANCE = 10;

function fitsOnLine({ head, entries }: Block, settings: Settings, taken: number): boolean {
  let length = taken + entries.length;
  for (const entry of entries) {
    length += settings.colors ? stripVTControlCharacters(entry).length : entry.length;
    if (length > settings.breakLength) return false;
  }
  return length <= settings.breakLength && !head.includes('\n');
}

/** Unlike `join`, which would copy the text again at every level of nesting, this only links it. */
function chained(entries: string[], separator: string): string {
  let text = entries[0] ?? '';
  for (let i = 1; i < entries.length; i++) text += separator + entries[i];
  return text;
}

/** The style of `compact: true`, in which brackets share lines with entries. */
function packed(block: Block, settings: Settings, indent: number): string {
  const { head, open, close, entries } = block;
  const start = head === '' ? open : `${open} ${head}`;
  if (fitsOnLine(block, settings, 0)) return `${start} ${entries.join(SEPARATOR)} ${close}`;
  const newLine = `\n${' '.repeat(indent + 2)}`;
  return `${start}${start.length === 1 ? ' ' : newLine}${chained(entries, `,${newLine}`)} ${close}`;
}

export function arrange(
  block: Block,
  settings: Settings,
  indent: number,
  mayInline: boolean,
): string {
  if (settings.compact === true) return packed(block, settings, indent);
  const { head, open, close, entries } = block;
  const start = head === '' ? open : `${head} ${open}`;
  const taken = indent + head.length + open.length + entries.length + KEY_ALLOWANCE;
  if (mayInline && fitsOnLine(block, settings, taken)) {
    const line = entries.join(SEPARATOR);
    if (!line.includes('\n')) return `${start} ${line} ${close}`;
  }
  const newLine = `\n${' '.repeat(indent)}`;
  return `${start}${newLine}  ${chained(entries, `,${newLine}  `)}${newLine}${close}`;
}

const FEWEST_FOR_COLUMNS = 7;
const MOST_COLUMNS = 15;
/** How much taller a character is than it is wide. */
const CHARACTER_ASPECT = 2.5;

/** Aims at a square, and gives 1 if the cells are too wide or too uneven for a grid. */
function columnCount(widths: number[], entryCount: number, room: number, compact: number): number {
  const cells = widths.map((width) => width + SEPARATOR.length);
  const widest = cells.reduce((a, b) => Math.max(a, b), 0);
  const total = cells.reduce((a, b) => a + b, 0);
  if (widest * 3 >= room || (widest > 8 && total <= widest * 5)) return 1;
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / entryCount), 1);
  const square = Math.round(Math.sqrt(CHARACTER_ASPECT * typical * cells.length) / typical);
  return Math.min(square, Math.floor(room / widest), compact * 4, MOST_COLUMNS);
}

/** The rows of a grid of a list's short entries, or undefined if they are better left alone. */
export function inColumns(
  entries: string[],
  settings: Settings,
  indent: number,
  alignRight: () => boolean,
): string[] | undefined {
  if (entries.length < FEWEST_FOR_COLUMNS) return undefined;
  // The note of how many items were left out gets a row of its own.
  const cells = entries.length > settings.maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const count = columnCount(
    widths,
    entries.length,
    settings.breakLength - indent,
    Number(settings.compact),
  );
  if (!(count > 1)) return undefined;

  const columnWidths = new Array<number>(count).fill(0);
  widths.forEach((width, i) => {
    columnWidths[i % count] = Math.max(columnWidths[i % count], width);
  });
  const right = alignRight();
  const rows: string[] = [];
  let row = '';
  cells.forEach((cell, i) => {
    const padding = ' '.repeat(columnWidths[i % count] - widths[i]);
    row += right ? padding + cell : cell;
    if ((i + 1) % count === 0 || i + 1 === cells.length) {
      rows.push(row);
      row = '';
    } else row += right ? SEPARATOR : SEPARATOR + padding;
  });
  return rows.concat(entries.slice(cells.length));
}

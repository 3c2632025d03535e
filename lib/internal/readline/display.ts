// Where text ends up on a terminal, and redrawing the line that is being edited.
import { clearScreenDown, cursorTo, moveCursor } from 'gyre:internal/readline/cursor';
import type { Interface } from 'gyre:internal/readline/interface';
import { displayWidth, stripVTControlCharacters } from 'gyre:internal/util/text';

export interface Position {
  cols: number;
  rows: number;
}

/** Where the cursor stands after `text`, if that starts at the left margin. */
export function positionAfter(text: string, columns: number, tabSize: number): Position {
  let rows = 0;
  let offset = 0;
  for (const character of stripVTControlCharacters(text)) {
    if (character === '\n') {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (character === '\t') {
      offset += tabSize - (offset % tabSize);
    } else {
      const width = character >= ' ' && character <= '~' ? 1 : displayWidth(character);
      // A wide character that does not fit in the last column moves to the next row.
      offset += width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  const cols = offset % columns;
  return { cols, rows: rows + (offset - cols) / columns };
}

export function redraw(editor: Interface): void {
  const { output } = editor;
  const text = editor._prompt + editor.line;
  const end = editor._getDisplayPos(text);
  const cursor = editor.getCursorPos();
  moveCursor(output, 0, -editor.prevRows);
  cursorTo(output, 0);
  clearScreenDown(output);
  editor._writeToOutput(text);
  // A terminal does not start a new row until something is written on it.
  if (end.cols === 0) editor._writeToOutput(' ');
  cursorTo(output, cursor.cols);
  moveCursor(output, 0, cursor.rows - end.rows);
  editor.prevRows = cursor.rows;
}

/** Completions in columns. An empty string starts a new group. */
export function tabulate(items: string[], columns: number): string {
  const widths = items.map((item) => displayWidth(item));
  const cell = widths.reduce((widest, width) => Math.max(widest, width), 0) + 2;
  const perRow = columns === Infinity ? 1 : Math.floor(columns / cell) || 1;
  let text = '\r\n';
  let filled = 0;
  for (const [index, item] of items.entries()) {
    if (item === '' || filled === perRow) {
      text += '\r\n';
      filled = 0;
    }
    if (filled > 0) text += ' '.repeat(cell - widths[index - 1]);
    text += item || '\r\n';
    if (item !== '') filled++;
  }
  return filled > 0 ? `${text}\r\n\r\n` : text;
}

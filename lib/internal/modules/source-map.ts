// A source map (ECMA-426), decoded for looking up positions.
import * as check from 'gyre:internal/check';

export interface Payload {
  sources?: string[];
  sourcesContent?: (string | null)[];
  sourceRoot?: string;
  names?: string[];
  mappings?: string;
  sections?: { offset: { line: number; column: number }; map: Payload }[];
}

/** Lines and columns count from 0. */
export interface Entry {
  generatedLine: number;
  generatedColumn: number;
  originalSource: string | undefined;
  originalLine: number | undefined;
  originalColumn: number | undefined;
  name: string | undefined;
}

/** Lines and columns count from 1. */
export interface Origin {
  name: string | undefined;
  fileName: string;
  lineNumber: number;
  columnNumber: number;
}

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const CONTINUES = 32;

/** Base64 VLQ: five bits a digit, least significant first, with the sign in the lowest bit. */
function decodeSegment(segment: string): number[] {
  const numbers: number[] = [];
  let value = 0;
  let weight = 1;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value += (digit % CONTINUES) * weight;
    weight *= CONTINUES;
    if (digit >= CONTINUES) continue;
    numbers.push(value % 2 === 1 ? (1 - value) / 2 : value / 2);
    value = 0;
    weight = 1;
  }
  return numbers;
}

function decode(payload: Payload, firstLine: number, firstColumn: number, entries: Entry[]): void {
  for (const { offset, map } of payload.sections ?? [])
    decode(map, offset.line, offset.column, entries);
  const last = { source: 0, line: 0, column: 0, name: 0 };
  (payload.mappings ?? '').split(';').forEach((segments, index) => {
    let generatedColumn = index === 0 ? firstColumn : 0;
    for (const segment of segments.split(',')) {
      const deltas = decodeSegment(segment);
      if (deltas.length === 0) continue;
      generatedColumn += deltas[0];
      last.source += deltas[1] ?? 0;
      last.line += deltas[2] ?? 0;
      last.column += deltas[3] ?? 0;
      last.name += deltas[4] ?? 0;
      const mapped = deltas.length >= 4;
      entries.push({
        generatedLine: firstLine + index,
        generatedColumn,
        originalSource: mapped ? payload.sources?.[last.source] : undefined,
        originalLine: mapped ? last.line : undefined,
        originalColumn: mapped ? last.column : undefined,
        name: deltas.length >= 5 ? payload.names?.[last.name] : undefined,
      });
    }
  });
}

function copyOf(payload: Payload): Payload {
  const copied = Object.entries(payload).map(([key, value]) => [
    key,
    Array.isArray(value) ? [...value] : value,
  ]);
  return Object.fromEntries(copied);
}

export class SourceMap {
  readonly #payload: Payload;
  readonly #lineLengths: number[] | undefined;
  readonly #entries: Entry[] = [];

  constructor(payload: Payload, options?: { lineLengths?: number[] }) {
    this.#payload = copyOf(check.object('payload', payload));
    this.#lineLengths = options?.lineLengths;
    decode(payload, 0, 0, this.#entries);
    this.#entries.sort(
      (a, b) => a.generatedLine - b.generatedLine || a.generatedColumn - b.generatedColumn,
    );
  }

  get payload(): Payload {
    return copyOf(this.#payload);
  }

  get lineLengths(): number[] | undefined {
    return this.#lineLengths?.slice();
  }

  /** The last entry at or before the position. */
  findEntry(line: number, column: number): Partial<Entry> {
    let low = 0;
    for (let high = this.#entries.length; low < high; ) {
      const middle = (low + high) >>> 1;
      const { generatedLine, generatedColumn } = this.#entries[middle];
      if ((line - generatedLine || column - generatedColumn) < 0) high = middle;
      else low = middle + 1;
    }
    return { ...this.#entries[low - 1] };
  }

  findOrigin(lineNumber: number, columnNumber: number): Partial<Origin> {
    const entry = this.findEntry(lineNumber - 1, columnNumber - 1) as Entry;
    const { name, originalSource, originalLine, originalColumn } = entry;
    if (originalSource === undefined || originalLine === undefined || originalColumn === undefined)
      return {};
    return {
      name,
      fileName: originalSource,
      lineNumber: originalLine + lineNumber - entry.generatedLine,
      columnNumber: originalColumn + columnNumber - entry.generatedColumn,
    };
  }
}

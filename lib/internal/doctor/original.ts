// Frames as their author wrote them, through source maps, whether or not the program enabled those.
import type { Excerpt, Frame } from 'gyre:internal/doctor/records';
import { readSource, shown, toURL } from 'gyre:internal/modules/files';
import type { SourceMap } from 'gyre:internal/modules/source-map';
import { lastComment, readMap } from 'gyre:internal/modules/source-maps';
import * as native from 'gyre:native/doctor';

const CONTEXT_LINES = 2;
const WIDEST_LINE = 160;
const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

const maps = new Map<string, SourceMap | undefined>();
/** By path. A map may hold the text of sources that are not on disk. */
const texts = new Map<string, string[] | undefined>();

function pathOf(file: string): string {
  try {
    return shown(file);
  } catch {
    return file; // A script may call itself anything.
  }
}

function textOf(path: string): string | undefined {
  try {
    return path.startsWith('/') ? readSource(path) : undefined;
  } catch {
    return undefined;
  }
}

function linesOf(path: string): string[] | undefined {
  return texts.getOrInsertComputed(path, () => textOf(path)?.split(LINE_END));
}

function loadMap(file: string): SourceMap | undefined {
  const path = pathOf(file);
  const reference =
    native.sourceMapUrl(file) ?? lastComment(textOf(path) ?? '', 'sourceMappingURL');
  if (reference === undefined) return undefined;
  const map = readMap(reference, path.startsWith('/') ? toURL(path) : file, '');
  const { sources = [], sourcesContent } = map?.payload ?? {};
  sources.forEach((source, index) => {
    const text = sourcesContent?.[index];
    if (typeof text === 'string') texts.set(pathOf(source), text.split(LINE_END));
  });
  return map;
}

/** Where the caller names the function, the map may know what that name was. */
function originalName(map: SourceMap, frame: Frame, caller: Frame | undefined): string {
  if (caller?.file !== frame.file || frame.function === '') return frame.function;
  const call = linesOf(pathOf(caller.file))?.[caller.line - 1];
  if (!call?.startsWith(`${frame.function}(`, caller.column - 1)) return frame.function;
  return map.findEntry(caller.line - 1, caller.column - 1).name ?? frame.function;
}

export function originalFrame(frame: Frame, caller?: Frame): Frame {
  const map = maps.getOrInsertComputed(frame.file, loadMap);
  const onItsLine = (column: number) => {
    const entry = map?.findEntry(frame.line - 1, column);
    return entry?.generatedLine === frame.line - 1 ? entry : undefined;
  };
  const entry = onItsLine(frame.column - 1) ?? onItsLine(Infinity);
  if (map === undefined || entry?.originalSource === undefined) {
    return { ...frame, file: pathOf(frame.file) };
  }
  return {
    function: originalName(map, frame, caller),
    file: pathOf(entry.originalSource),
    line: (entry.originalLine ?? 0) + 1,
    column: (entry.originalColumn ?? 0) + 1,
  };
}

export function originalStack(stack: Frame[]): Frame[] {
  return stack.map((frame, index) => originalFrame(frame, stack[index + 1]));
}

/** The lines around a frame that originalFrame() gave. Long ones are cut about its column. */
export function excerptAt({ file, line, column }: Frame): Excerpt | undefined {
  const all = linesOf(file);
  if (all === undefined || line < 1 || line > all.length) return undefined;
  const firstLine = Math.max(1, line - CONTEXT_LINES);
  const from = column > WIDEST_LINE ? column - WIDEST_LINE / 2 : 0;
  const lines = all.slice(firstLine - 1, line + CONTEXT_LINES);
  return { firstLine, lines: lines.map((text) => text.slice(from, from + WIDEST_LINE)) };
}

// The source text of the call that a failed `assert(value)` came from.
import * as engine from 'gyre:native/engine';

/** V8 points into a callee such as `t.assert['ok']`, whose start is found by going back over these. */
const CALLEE_PART = /[\p{ID_Continue}$#.[\]'"]/u;
const BRACKET_OR_STRING = /[();]|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`/g;
/** A minified line is long, and a callee is not. */
const LONGEST_CALLEE = 120;

function calleeStart(line: string, column: number): number {
  let start = column;
  while (start > 0 && column - start < LONGEST_CALLEE && CALLEE_PART.test(line[start - 1])) start--;
  return start;
}

function callEnd(line: string, column: number): number {
  let depth = 0;
  for (const { 0: token, index } of line.slice(column).matchAll(BRACKET_OR_STRING)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth <= 0) return column + index + 1;
    else if (token === ';' && depth === 0) return column + index;
  }
  return line.length;
}

/** As far as it stands on its first line. */
export function textOfCallTo(callee: unknown): string | undefined {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, 'stackTraceLimit', 1);
  const probe = new Error();
  Error.captureStackTrace(probe, callee);
  Reflect.set(Error, 'stackTraceLimit', limit);
  const site = engine.siteOf(probe);
  if (site === undefined || site.file.startsWith('node:') || site.source === '') return undefined;
  return site.source.slice(calleeStart(site.source, site.start), callEnd(site.source, site.start));
}

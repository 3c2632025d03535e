// Glob patterns as lists of parts, and matching a path against one without touching the disk.
import { errors } from 'gyre:internal/errors';
import { compileName, type NameTest } from 'gyre:internal/fs/glob-name';

export const ANY_DEPTH = Symbol('**');

/** An empty first part means an absolute pattern, and an empty last one a trailing slash. */
export type Part = string | NameTest | typeof ANY_DEPTH;

const LONGEST_PATTERN = 64 * 1024;
const MOST_EXPANSIONS = 100_000;
const MOST_EXPANDED_CHARACTERS = 10_000_000;
const RANGE = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z]))(?:\.\.-?(\d+))?$/i;

function tooMany(pattern: string): Error {
  const reason = `must expand to at most ${MOST_EXPANSIONS} alternatives and ${MOST_EXPANDED_CHARACTERS} characters`;
  return errors.ERR_INVALID_ARG_VALUE('pattern', pattern, reason);
}

/** The members of "1..3", "01..10..2" or "a..e". */
function sequence(body: string): string[] | undefined {
  const [matched, low, high, lowLetter, highLetter, stride] = RANGE.exec(body) ?? [];
  if (matched === undefined) return undefined;
  const first = low === undefined ? lowLetter.charCodeAt(0) : Number(low);
  const last = low === undefined ? highLetter.charCodeAt(0) : Number(high);
  const step = (Number(stride) || 1) * (first <= last ? 1 : -1);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length <= MOST_EXPANSIONS)) throw tooMany(body);
  const width = /(?:^|\.)0\d/.test(`${low}.${high}`) ? Math.max(low.length, high.length) : 0;
  return Array.from({ length }, (_, at) => {
    const value = first + at * step;
    return low === undefined ? String.fromCharCode(value) : `${value}`.padStart(width, '0');
  });
}

/** The outermost, leftmost pair of braces that offers a choice. */
function firstChoice(pattern: string): { from: number; to: number; choices: string[] } | undefined {
  const open: number[][] = [];
  let found: ReturnType<typeof firstChoice>;
  for (const { 0: mark, index } of pattern.matchAll(/[{,}]/g)) {
    if (mark === '{') open.push([]);
    open.at(-1)?.push(index);
    const cuts = mark === '}' ? open.pop() : undefined;
    if (cuts === undefined || (found && found.from < cuts[0])) continue;
    const bodies = cuts.slice(1).map((cut, at) => pattern.slice(cuts[at] + 1, cut));
    const choices = bodies.length > 1 ? bodies : sequence(bodies[0]);
    if (choices) found = { from: cuts[0], to: index + 1, choices };
  }
  return found;
}

function expandBraces(pattern: string): string[] {
  const plain: string[] = [];
  const waiting = [pattern];
  let characters = 0;
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    characters += next.length;
    if (characters > MOST_EXPANDED_CHARACTERS) throw tooMany(pattern);
    const braces = firstChoice(next);
    if (braces === undefined) plain.push(next);
    for (const choice of braces?.choices.reverse() ?? []) {
      waiting.push(next.slice(0, braces?.from) + choice + next.slice(braces?.to));
    }
    if (plain.length + waiting.length > MOST_EXPANSIONS) throw tooMany(pattern);
  }
  return plain;
}

/** Splits at slashes, dropping each inner "." and each ".." with the name before it. */
function split(path: string, separator: RegExp): string[] {
  const names: string[] = [];
  const all = path.split(separator);
  for (const [at, name] of all.entries()) {
    const before = names.at(-1);
    if (name === '..' && before && !['.', '..', '**'].includes(before)) names.pop();
    else if (name !== '.' || at === 0 || at === all.length - 1) names.push(name);
  }
  return names.length > 0 ? names : [''];
}

const EITHER_SLASH = /[\\/]+/;

/** One list of parts for each alternative in braces. A backslash is a slash, as in Node. */
export function compile(pattern: string): Part[][] {
  if (pattern.length > LONGEST_PATTERN) {
    throw errors.ERR_INVALID_ARG_VALUE('pattern', pattern, 'is too long');
  }
  return expandBraces(pattern).map((plain) =>
    split(plain, EITHER_SLASH)
      .filter((part, at, parts) => part !== '**' || parts[at - 1] !== '**')
      .map((part) => (part === '**' ? ANY_DEPTH : compileName(part))),
  );
}

export const isHidden = (name: string): boolean => name.startsWith('.');

function matchesParts(names: string[], parts: Part[]): boolean {
  // How many names may have been consumed by the parts so far.
  let counts = new Set([0]);
  for (const [index, part] of parts.entries()) {
    const next = new Set<number>();
    for (let count of counts) {
      const name = names[count];
      if (part === ANY_DEPTH) {
        // At the end it needs something to match, if only a trailing slash.
        if (index < parts.length - 1) next.add(count);
        while (count < names.length && !isHidden(names[count])) next.add(++count);
      } else if (name !== undefined && (typeof part === 'string' ? part === name : part(name))) {
        next.add(count + 1);
      }
    }
    counts = next;
  }
  return counts.has(names.length) || (names.at(-1) === '' && counts.has(names.length - 1));
}

export function matcher(pattern: string, windows = false): (path: string) => boolean {
  const alternatives = compile(pattern);
  return (path) => {
    const names = split(path, windows ? EITHER_SLASH : /\/+/);
    return alternatives.some((parts) => matchesParts(names, parts));
  };
}

/** A caller usually tries many paths against one pattern. */
let latest: { pattern: string; windows: boolean; matches(path: string): boolean } | undefined;

export function matchesGlob(path: string, pattern: string, windows: boolean): boolean {
  if (latest?.pattern !== pattern || latest.windows !== windows) {
    latest = { pattern, windows, matches: matcher(pattern, windows) };
  }
  return latest.matches(path);
}

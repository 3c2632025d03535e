// Matches one name against one part of a glob: *, ?, [classes] and the groups ?() *() +() @() !().
// A part becomes a graph that is searched with a memory, so no pattern takes exponential time.

type Piece =
  | { kind: 'text'; text: string }
  | { kind: 'one'; pattern: RegExp }
  | { kind: 'star' }
  | { kind: 'group'; sign: string; choices: Piece[][] };

/** Undefined stands for the end of the name. */
type State =
  | { kind: 'text'; text: string; next: State }
  | { kind: 'one'; pattern: RegExp; next: State }
  | { kind: 'star'; next: State }
  | { kind: 'fork'; ways: State[] }
  | { kind: 'unless'; ways: State[]; next: State }
  | undefined;

const NAMED_CLASSES = new Map(
  Object.entries({
    alnum: '\\p{L}\\p{Nl}\\p{Nd}',
    alpha: '\\p{L}\\p{Nl}',
    ascii: '\\0-\\x7f',
    blank: '\\p{Zs}\\t',
    cntrl: '\\p{Cc}',
    digit: '\\p{Nd}',
    graph: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}',
    lower: '\\p{Ll}',
    print: '\\P{C}',
    punct: '\\p{P}',
    space: '\\s',
    upper: '\\p{Lu}',
    word: '\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}',
    xdigit: 'A-Fa-f0-9',
  }),
);

const ANY_CHARACTER = /./suy;
const CLASS = /\[([!^]?)(?=(\]?(?:\[:\w+:\]|[^\]])*))\2\]/uy;
const CLASS_MEMBER = /\[:(\w+):\]|(.)(?:-(.))?/gsu;

function classPattern(negated: boolean, members: string): RegExp {
  const code = (character: string): number => character.codePointAt(0) as number;
  const escaped = (character: string): string => `\\u{${code(character).toString(16)}}`;
  const source = members.replace(CLASS_MEMBER, (_whole, name, first, last = first) => {
    if (name !== undefined) return NAMED_CLASSES.get(name) ?? '';
    return code(first) <= code(last) ? `${escaped(first)}-${escaped(last)}` : '';
  });
  return new RegExp(`[${negated ? '^' : ''}${source}]`, 'uy');
}

function addText(pieces: Piece[], text: string): void {
  const last = pieces.at(-1);
  if (last?.kind === 'text') last.text += text;
  else pieces.push({ kind: 'text', text });
}

/** A bracket that is never closed is plain text. */
function parse(part: string): Piece[] {
  const whole: Piece[] = [];
  const open: { sign: string; choices: Piece[][] }[] = [];
  const current = (): Piece[] => open.at(-1)?.choices.at(-1) ?? whole;
  let closers = part.split(')').length - 1;
  for (let at = 0; at < part.length; at++) {
    const character = part[at];
    CLASS.lastIndex = at;
    const set = character === '[' ? CLASS.exec(part) : null;
    if (set?.[2]) {
      current().push({ kind: 'one', pattern: classPattern(set[1] !== '', set[2]) });
      closers -= set[0].split(')').length - 1;
      at += set[0].length - 1;
    } else if ('?*+@!'.includes(character) && part[at + 1] === '(' && closers > open.length) {
      const group = { kind: 'group' as const, sign: character, choices: [[]] };
      current().push(group);
      open.push(group);
      at++;
    } else if (character === '|' && open.length > 0) {
      open.at(-1)?.choices.push([]);
    } else if (character === ')') {
      closers--;
      if (open.pop() === undefined) addText(whole, character);
    } else if (character === '*') {
      if (current().at(-1)?.kind !== 'star') current().push({ kind: 'star' });
    } else if (character === '?') {
      current().push({ kind: 'one', pattern: ANY_CHARACTER });
    } else {
      addText(current(), character);
    }
  }
  return whole;
}

function link(pieces: Piece[], last: State): State {
  return pieces.reduceRight<State>((next, piece) => {
    if (piece.kind !== 'group') return { ...piece, next };
    const { sign, choices } = piece;
    const leadingTo = (end: State): State[] => choices.map((choice) => link(choice, end));
    if (sign === '!')
      return { kind: 'unless', ways: leadingTo(next), next: { kind: 'star', next } };
    if (sign === '@') return { kind: 'fork', ways: leadingTo(next) };
    if (sign === '?') return { kind: 'fork', ways: [...leadingTo(next), next] };
    const again = { kind: 'fork' as const, ways: [next] };
    const once = leadingTo(again);
    again.ways.push(...once);
    return sign === '*' ? again : { kind: 'fork', ways: once };
  }, last);
}

/** What is known so far of whether a state, at an index, leads to a match. */
type Memory = Map<State, boolean[]>;

function reaches(state: State, name: string, at: number, memory: Memory): boolean {
  if (state === undefined) return at === name.length;
  if (state.kind === 'text') {
    return (
      name.startsWith(state.text, at) && reaches(state.next, name, at + state.text.length, memory)
    );
  }
  // Only a dot that is spelled out matches the one that hides a file.
  if (at === 0 && name[0] === '.' && state.kind !== 'fork') return false;
  if (state.kind === 'one') {
    state.pattern.lastIndex = at;
    return state.pattern.test(name) && reaches(state.next, name, state.pattern.lastIndex, memory);
  }
  const known = memory.getOrInsert(state, []);
  if (known[at] !== undefined) return known[at];
  known[at] = false; // Which also ends a loop that consumes nothing.
  if (state.kind === 'star') {
    for (let end = name.length; end >= at && !known[at]; end--) {
      known[at] = reaches(state.next, name, end, memory);
    }
  } else {
    const some = state.ways.some((way) => reaches(way, name, at, memory));
    known[at] = state.kind === 'fork' ? some : !some && reaches(state.next, name, at, memory);
  }
  return known[at];
}

export type NameTest = (name: string) => boolean;

/** A part with nothing special in it stays a string. */
export function compileName(part: string): string | NameTest {
  const pieces = parse(part);
  if (pieces.every(({ kind }) => kind === 'text')) return part;
  const start = link(pieces, undefined);
  return (name) =>
    name !== '' && name !== '.' && name !== '..' && reaches(start, name, 0, new Map());
}

// Colours a regular expression. Each token's colour is the palette's entry at its nesting depth
// plus an offset for its role, so that neighbours and nested groups differ.
import { colors, paint } from 'gyre:internal/util/colors';

const PALETTE = ['green', 'red', 'yellow', 'cyan', 'magenta'];

/** Parts of a token, each with its offset from the current depth. */
type Parts = [text: string | undefined, offset: number][];

interface Rule {
  pattern: RegExp;
  parts(match: string[]): Parts;
  /** Added to the depth afterwards. */
  nest?: number;
  /** Whether what follows is inside a character class, if the token changes that. */
  inClass?: boolean;
}

const single = (pattern: RegExp, offset: number, effect?: Partial<Rule>): Rule => ({
  pattern,
  parts: ([token]) => [[token, offset]],
  ...effect,
});

const enclosing = (pattern: RegExp, offset: number): Rule => ({
  pattern,
  parts: ([, open, name, close]) => [
    [open, offset],
    [name, offset + 1],
    [close, offset],
  ],
});

const BRACED_ESCAPE = enclosing(/(\\[pPu]\{)([^}]*)(\})/y, 0);
const LITERAL = /\\(?:[pP]\{|x..|.)|./suy;

const IN_CLASS = [
  BRACED_ESCAPE,
  single(/\]/y, -1, { nest: -1, inClass: false }),
  single(/(?<!\[)-(?!\])/y, 1),
  single(LITERAL, 0),
];

const OUTSIDE_CLASS: Rule[] = [
  enclosing(/(\\k<)([^>]*)(>)/y, -1),
  BRACED_ESCAPE,
  single(/\[/y, 0, { nest: 1, inClass: true }),
  {
    pattern: /\((?:(\?(?:[:=!]|<[=!]))|(\?<)([^>]*)(>))?/y,
    parts: ([, marker, open, name, close]) => [
      ['(', 0],
      [marker ?? open, 0],
      [name, 1],
      [close, 0],
    ],
    nest: 1,
  },
  single(/\)/y, -1, { nest: -1 }),
  {
    pattern: /\{(\d+)(,)?(\d+)?\}/y,
    parts: ([, least, comma, most]) => [
      ['{', 0],
      [least, 2],
      [comma, 1],
      [most, 2],
      ['}', 0],
    ],
  },
  single(/[|*+?^$,]/y, 3),
  single(/\./y, 2),
  single(LITERAL, 1),
];

export function highlightRegExp(text: string): string {
  const chosen = highlightRegExp.colors?.filter((name) => name in colors);
  const palette = chosen?.length ? chosen : PALETTE;
  const end = text.lastIndexOf('/');
  const start = text.indexOf('/') + 1;
  const source = text.slice(start, end);
  let depth = 1;
  let rules = OUTSIDE_CLASS;
  const tint = (parts: Parts): string =>
    parts
      .map(([part, offset]) =>
        part ? paint(part, palette[Math.max(0, depth + offset) % palette.length]) : '',
      )
      .join('');

  let result = text.slice(0, start - 1) + tint([['/', -1]]);
  for (let at = 0; at < source.length; ) {
    for (const rule of rules) {
      rule.pattern.lastIndex = at;
      const match = rule.pattern.exec(source);
      if (match === null) continue;
      result += tint(rule.parts(match));
      depth += rule.nest ?? 0;
      if (rule.inClass !== undefined) rules = rule.inClass ? IN_CLASS : OUTSIDE_CLASS;
      at += match[0].length;
      break;
    }
  }
  return (
    result +
    tint([
      ['/', -1],
      [text.slice(end + 1), 0],
    ])
  );
}
highlightRegExp.colors = [...PALETTE] as string[] | undefined;

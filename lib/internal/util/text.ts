// Text as a terminal shows it: without its control sequences, and measured in columns.
import * as check from 'gyre:internal/check';

const ESC = '\x1b';
/** ECMA-48: an operating system command up to its terminator, or a control or escape sequence. */
const CONTROL_SEQUENCE = new RegExp(
  `${ESC}\\][^\x07\x9c${ESC}]*(?:\x07|\x9c|${ESC}\\\\)|` +
    `[${ESC}\x9b][[\\]()#;?]*(?:\\d{1,4}(?:[;:]\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]`,
  'g',
);

export function stripVTControlCharacters(text: string): string {
  check.string('str', text);
  return text.includes(ESC) || text.includes('\x9b') ? text.replace(CONTROL_SEQUENCE, '') : text;
}

const SPACE = 0x20;
const DELETE = 0x7f;
const PRINTABLE_ASCII = /^[ -~]*$/;
const INVISIBLE = /(?!\xad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}\p{Emoji_Modifier}]/u;
/** Emoji, and the blocks that Unicode's East Asian Width calls wide or full-width. */
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\u3247\u3250-\ua4c6\ua960-\ua97c\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6\u{16fe0}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/u;

/** The number of columns that the text takes. */
export function displayWidth(text: string): number {
  if (PRINTABLE_ASCII.test(text)) return text.length;
  const shown = stripVTControlCharacters(text).normalize('NFC');
  let width = 0;
  for (let at = 0; at < shown.length; at++) {
    const point = shown.codePointAt(at) as number;
    if (point < DELETE) {
      if (point >= SPACE) width++;
      continue;
    }
    const character = String.fromCodePoint(point);
    if (!INVISIBLE.test(character)) width += WIDE.test(character) ? 2 : 1;
    at += character.length - 1;
  }
  return width;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

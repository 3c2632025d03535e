// What a terminal sends for each key. xterm's control sequences are the common ground, with the
// variants of rxvt, PuTTY and the Linux console.

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  /** A control sequence without its escape and its modifiers. */
  code?: string;
}

export const ESC = '\x1b';

/** Longer than any key's sequence, so that garbage cannot swallow what follows for ever. */
const LONGEST_SEQUENCE = 32;

type Meaning = Pick<Key, 'name' | 'ctrl' | 'shift'>;
const SEQUENCES = new Map<string, Meaning>();

function name(names: string, codes: (index: number) => string[], held?: Meaning): void {
  for (const [index, each] of names.split(' ').entries()) {
    if (each === '-') continue;
    for (const code of codes(index)) SEQUENCES.set(code, { name: each, ...held });
  }
}

const ARROWS = 'up down right left clear';
const EDITING = 'home insert delete end pageup pagedown home end';
const FUNCTION_NUMBERS = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];

name(`${ARROWS} end - home`, (i) => [`[${'ABCDEFGH'[i]}`, `O${'ABCDEFGH'[i]}`]);
name(ARROWS, (i) => [`[${'abcde'[i]}`], { shift: true });
name(ARROWS, (i) => [`O${'abcde'[i]}`], { ctrl: true });
name(EDITING, (i) => [`[${i + 1}~`]);
name(EDITING.replace(/home(.*?)end/, '-$1-'), (i) => [`[${i + 1}$`], { shift: true });
name(EDITING.replace(/home(.*?)end/, '-$1-'), (i) => [`[${i + 1}^`], { ctrl: true });
name('pageup pagedown', (i) => [`[[${i + 5}~`]);
name('f1 f2 f3 f4', (i) => [`[${'PQRS'[i]}`, `O${'PQRS'[i]}`]);
name('f1 f2 f3 f4 f5', (i) => [`[[${'ABCDE'[i]}`]);
name('f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12', (i) => [`[${FUNCTION_NUMBERS[i]}~`]);
name('paste-start paste-end', (i) => [`[${200 + i}~`]);
name('tab', () => ['[Z'], { shift: true });

const CHARACTERS = new Map([
  ['\r', 'return'],
  ['\n', 'enter'],
  ['\t', 'tab'],
  ['\b', 'backspace'],
  ['\x7f', 'backspace'],
  [ESC, 'escape'],
  [' ', 'space'],
]);

/** Alt may put a second escape before a sequence. */
function afterEscapes(sequence: string): string {
  if (sequence[0] !== ESC) return sequence;
  return sequence.slice(sequence[1] === ESC ? 2 : 1);
}

/** Whether more characters must come before the key is known. */
export function isUnfinished(sequence: string): boolean {
  if (sequence[0] !== ESC || sequence.length >= LONGEST_SEQUENCE) return false;
  return /^(?:O\d?|\[\[?[\d;]*)?$/.test(afterEscapes(sequence));
}

/** xterm reports the modifiers as one more than a sum of bits. */
function describeSequence(key: Key, body: string): void {
  const [, opener, number, modifier, final] = /^(O|\[\[?)(\d*)(?:;(\d+))?(.*)$/s.exec(body) ?? [];
  const numbered = /^[~^$]$/.test(final);
  const bits = Number(modifier ?? ((!numbered && number) || 1)) - 1;
  const known = numbered || /^[A-Za-z]$/.test(final);
  key.code = known ? opener + (numbered ? number : '') + final : body;
  key.ctrl = known && (bits & 4) !== 0;
  key.meta = known && (bits & 10) !== 0;
  key.shift = known && (bits & 1) !== 0;
  Object.assign(key, SEQUENCES.get(key.code) ?? { name: 'undefined' });
}

export function describeKey(sequence: string): Key {
  const escaped = sequence[0] === ESC;
  const body = afterEscapes(sequence) || ESC;
  const key: Key = {
    sequence,
    name: CHARACTERS.get(body),
    ctrl: false,
    meta: escaped,
    shift: false,
  };
  if (key.name !== undefined) return key;
  if (escaped && /^[O[]./s.test(body)) {
    describeSequence(key, body);
  } else if (body <= '\x1a') {
    key.name = String.fromCharCode(body.charCodeAt(0) + 0x60);
    key.ctrl = true;
  } else if (/^[0-9a-z]$/i.test(body)) {
    key.name = body.toLowerCase();
    key.shift = key.name !== body;
  }
  return key;
}

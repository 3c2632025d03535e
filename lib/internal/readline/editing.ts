// The line editor: what each key does to an Interface on a terminal. The bindings are Emacs's.
import { AbortError } from 'gyre:internal/errors';
import { process } from 'gyre:internal/process/process';
import { clearScreenDown, cursorTo } from 'gyre:internal/readline/cursor';
import type { Interface } from 'gyre:internal/readline/interface';
import type { Key } from 'gyre:internal/readline/keys';
import { LINE_ENDING, type LineSplitter } from 'gyre:internal/readline/splitter';

const UNDO_DEPTH = 2048;
const KILL_RING_SIZE = 32;

interface Snapshot {
  line: string;
  cursor: number;
}

const isTrailSurrogate = (text: string, at: number): boolean =>
  (text.charCodeAt(at) & 0xfc00) === 0xdc00;

export class Editor {
  readonly #rl: Interface;
  readonly #splitter: LineSplitter;
  #undo: Snapshot[] = [];
  #redo: Snapshot[] = [];
  readonly #killed: string[] = [];
  /** Which of them the previous key has inserted, if it was a yank. */
  #yanked: number | undefined;
  /** What was typed before Up or Down was first pressed. Only history that starts so is shown. */
  #searched: string | undefined;
  #previous: Key | undefined;

  constructor(rl: Interface, splitter: LineSplitter) {
    this.#rl = rl;
    this.#splitter = splitter;
  }

  press(text: string | undefined, key: Key): void {
    const rl = this.#rl;
    const previous = this.#previous;
    this.#previous = key;
    const held = `${key.ctrl ? 'C-' : key.meta ? 'M-' : ''}${key.ctrl && key.shift ? 'S-' : ''}`;
    const chord = held + key.name;
    if (chord !== 'M-y') this.#yanked = undefined;
    const browses = (chord === 'up' || chord === 'down') && !key.shift;
    this.#searched = browses ? (this.#searched ?? rl.line.slice(0, rl.cursor)) : undefined;
    const completesCrlf = this.#splitter.followsReturn(rl.crlfDelay) && chord === 'enter';

    if (key.sequence === '\x1f') this.#travel(this.#undo, this.#redo);
    else if (key.sequence === '\x1e') this.#travel(this.#redo, this.#undo);
    else if (chord === 'tab' && rl.completer && rl.isCompletionEnabled) {
      rl._tabComplete(previous?.name === 'tab');
    } else if (!completesCrlf && !this.#obey(chord) && held === '' && text) this.#type(text);
  }

  /** Forgets the changes to a line that has been entered. */
  reset(): void {
    this.#undo = [];
    this.#redo = [];
  }

  /** Call before each change to the line. */
  remember(): void {
    const { line, cursor } = this.#rl;
    if (this.#undo.push({ line, cursor }) > UNDO_DEPTH) this.#undo.shift();
  }

  /** False if the chord means nothing. */
  #obey(chord: string): boolean {
    const rl = this.#rl;
    const distance = this.#distance(MOVES.get(chord) ?? DELETIONS.get(chord));
    if (MOVES.has(chord)) {
      rl._moveCursor(distance);
    } else if (chord === 'C-d' && rl.line === '') {
      rl._abandon(new AbortError('Aborted with Ctrl+D'));
    } else if (DELETIONS.has(chord)) {
      this.#delete(distance, DELETIONS.get(chord)?.startsWith('line') === true);
    } else {
      return this.#command(chord);
    }
    return true;
  }

  #command(chord: string): boolean {
    const rl = this.#rl;
    switch (chord) {
      case 'return':
        this.#splitter.noteReturn();
        rl._line();
        break;
      case 'enter':
        rl._line();
        break;
      case 'up':
      case 'C-p':
        this.#recall(1);
        break;
      case 'down':
      case 'C-n':
        this.#recall(-1);
        break;
      case 'C-c':
        if (!rl.emit('SIGINT')) rl._abandon(new AbortError('Aborted with Ctrl+C'));
        break;
      case 'C-z':
        if (!rl.emit('SIGTSTP')) this.#suspend();
        break;
      case 'C-l':
        cursorTo(rl.output, 0, 0);
        clearScreenDown(rl.output);
        rl._refreshLine();
        break;
      case 'C-y':
        this.#yank();
        break;
      case 'M-y':
        this.#yankOlder();
        break;
      default:
        return chord === 'escape';
    }
    return true;
  }

  /** From the cursor to a place in the line, negative to the left. */
  #distance(place: Place | undefined): number {
    const { line, cursor } = this.#rl;
    const [before, after] = [line.slice(0, cursor), line.slice(cursor)];
    const span = (pattern: RegExp, text: string): number => pattern.exec(text)?.[0].length ?? 0;
    switch (place) {
      case 'line start':
        return -cursor;
      case 'line end':
        return after.length;
      case 'previous character':
        return -Math.min(cursor, isTrailSurrogate(line, cursor - 1) ? 2 : 1);
      case 'next character':
        return Math.min(after.length, isTrailSurrogate(line, cursor + 1) ? 2 : 1);
      case 'previous word':
        // Reversed, since a pattern anchored at the end would be tried from every position.
        return -span(/^\s*(?:\w+|[^\w\s]+)?/, before.split('').reverse().join(''));
      case 'next word':
        return span(/^(?:\s+|\w+|[^\w\s]+)\s*/, after);
      case 'word end':
        return span(/^(?:\s+|\w+|\W+)\s*/, after);
      default:
        return 0;
    }
  }

  #delete(distance: number, keeps: boolean): void {
    const rl = this.#rl;
    if (distance === 0 && !keeps) return;
    const [start, end] = [rl.cursor, rl.cursor + distance].sort((a, b) => a - b);
    const removed = rl.line.slice(start, end);
    if (keeps && removed !== '' && removed !== this.#killed[0]) {
      this.#killed.unshift(removed);
      this.#killed.splice(KILL_RING_SIZE);
    }
    this.remember();
    this.#show({ line: rl.line.slice(0, start) + rl.line.slice(end), cursor: start });
  }

  #type(text: string): void {
    const [first, ...later] = text.split(LINE_ENDING);
    if (first !== '') this.#rl._insertString(first);
    for (const line of later) {
      this.#rl._line();
      if (line !== '') this.#rl._insertString(line);
    }
  }

  #show(snapshot: Snapshot): void {
    Object.assign(this.#rl, snapshot)._refreshLine();
  }

  #travel(from: Snapshot[], to: Snapshot[]): void {
    const snapshot = from.pop();
    if (snapshot === undefined) return;
    to.push({ line: this.#rl.line, cursor: this.#rl.cursor });
    this.#show(snapshot);
  }

  #yank(): void {
    if (this.#killed.length === 0) return;
    this.#yanked = 0;
    this.#rl._insertString(this.#killed[0]);
  }

  #yankOlder(): void {
    if (this.#yanked === undefined || this.#killed.length < 2) return;
    const { line, cursor } = this.#rl;
    const head = line.slice(0, cursor - this.#killed[this.#yanked].length);
    this.#yanked = (this.#yanked + 1) % this.#killed.length;
    const upToCursor = head + this.#killed[this.#yanked];
    this.#show({ line: upToCursor + line.slice(cursor), cursor: upToCursor.length });
  }

  /** History runs from the newest entry to the oldest, so a step of 1 goes back in time. */
  #recall(step: 1 | -1): void {
    const rl = this.#rl;
    const { history } = rl;
    const prefix = this.#searched ?? '';
    let index = rl.historyIndex + step;
    if (index < -1 || index > history.length || history.length === 0) return;
    const fits = (entry: string): boolean => entry.startsWith(prefix) && entry !== rl.line;
    while (index in history && !fits(history[index])) index += step;
    rl.historyIndex = index;
    const line = history[index] ?? prefix;
    this.remember();
    this.#show({ line, cursor: line.length });
  }

  #suspend(): void {
    const rl = this.#rl;
    process.once('SIGCONT', () => {
      if (rl.closed) return;
      if (!rl.paused) {
        rl.pause();
        rl.emit('SIGCONT');
      }
      rl._setRawMode(true);
      rl._refreshLine();
    });
    rl._setRawMode(false);
    process.kill(process.pid, 'SIGTSTP');
  }
}

type Place =
  `line ${'start' | 'end'}` | `${'previous' | 'next'} ${'character' | 'word'}` | 'word end';

function bindings(table: Partial<Record<Place, string>>): Map<string, Place> {
  const entries = Object.entries(table) as [Place, string][];
  return new Map(
    entries.flatMap(([place, chords]) => chords.split(' ').map((chord) => [chord, place])),
  );
}

const MOVES = bindings({
  'line start': 'home C-a',
  'line end': 'end C-e',
  'previous character': 'left C-b',
  'next character': 'right C-f',
  'previous word': 'C-left M-b',
  'next word': 'C-right M-f',
});

const DELETIONS = bindings({
  'line start': 'C-u C-S-backspace',
  'line end': 'C-k C-S-delete',
  'previous character': 'backspace C-h',
  'next character': 'delete C-d',
  'previous word': 'C-w C-backspace M-backspace',
  'word end': 'C-delete M-d M-delete',
});

// readline's Interface. Prompting packages call and replace its underscored methods, so everything
// that the editor does goes through them.
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { abortError, onAbort } from 'gyre:internal/events/abort-listener';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { Subscriptions } from 'gyre:internal/events/subscriptions';
import { EventIterator } from 'gyre:internal/events/waiting';
import { lazy } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import type { Completer } from 'gyre:internal/readline/completion';
import { moveCursor, type Screen } from 'gyre:internal/readline/cursor';
import type { Position } from 'gyre:internal/readline/display';
import type { Editor } from 'gyre:internal/readline/editing';
import { ESCAPE_CODE_TIMEOUT, emitKeypressEvents } from 'gyre:internal/readline/keypress';
import type { Key } from 'gyre:internal/readline/keys';
import { LineSplitter } from 'gyre:internal/readline/splitter';
import { nextTick } from 'gyre:internal/ticks';
import type { AbortSignal } from 'gyre:web/abort';

const completion = lazy(() => import('gyre:internal/readline/completion'));
const display = lazy(() => import('gyre:internal/readline/display'));
const editing = lazy(() => import('gyre:internal/readline/editing'));

const { ERR_USE_AFTER_CLOSE } = defineErrors({
  ERR_USE_AFTER_CLOSE: [Error, 'readline was closed'],
});

/** How many lines `for await` may fall behind before the input is paused. */
const LINES_AHEAD = 1024;

export interface Input extends EventEmitter {
  isRaw?: boolean;
  setRawMode?(raw: boolean): unknown;
  pause(): unknown;
  resume(): unknown;
}

export interface Output extends EventEmitter, Screen {
  isTTY?: boolean;
  columns?: number;
}

export interface InterfaceOptions {
  input: Input;
  output?: Output | null;
  completer?: Completer;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: AbortSignal;
}

export type InterfaceArguments = [
  input: Input | InterfaceOptions,
  output?: Output,
  completer?: Completer,
  terminal?: boolean,
];

interface Question {
  readonly usualPrompt: string;
  answer(line: string): void;
  refuse(error: Error): void;
}

interface Insides {
  readonly splitter: LineSplitter;
  readonly listening: Subscriptions;
  editor?: Editor;
  question?: Question;
  lines?: EventIterator<string>;
}

const insides = Symbol('insides');

function editorOf(rl: Shape): Editor {
  rl[insides].editor ??= new (editing().Editor)(rl, rl[insides].splitter);
  return rl[insides].editor;
}

function requireOpen(rl: Shape): void {
  if (rl.closed) throw ERR_USE_AFTER_CLOSE();
}

function takeQuestion(rl: Shape): Question | undefined {
  const { question } = rl[insides];
  rl[insides].question = undefined;
  if (question) rl.setPrompt(question.usualPrompt);
  return question;
}

/** While one question is open, another only shows the prompt again. */
function ask(
  rl: Shape,
  query: string,
  signal: unknown,
  answer: Question['answer'],
  refuse: Question['refuse'],
): void {
  const heeded = check.signal('options.signal', signal);
  if (heeded?.aborted) {
    refuse(abortError(heeded));
    return;
  }
  requireOpen(rl);
  if (rl[insides].question === undefined) {
    const stop =
      heeded &&
      onAbort(heeded, () => {
        takeQuestion(rl);
        rl.clearLine();
        refuse(abortError(heeded));
      });
    const settling =
      <T>(settle: (outcome: T) => void) =>
      (outcome: T) => {
        stop?.();
        settle(outcome);
      };
    rl[insides].question = {
      usualPrompt: rl._prompt,
      answer: settling(answer),
      refuse: settling(refuse),
    };
    rl.setPrompt(query);
  }
  rl.prompt();
}

export function promiseAnswer(
  this: Shape,
  query: string,
  options?: { signal?: AbortSignal },
): Promise<string> {
  return new Promise((resolve, reject) => ask(this, query, options?.signal, resolve, reject));
}

class Shape extends EventEmitter {
  declare [insides]: Insides;
  declare input: Input;
  declare output: Output | null | undefined;
  declare terminal: boolean;
  declare completer: Completer | undefined;
  declare isCompletionEnabled: boolean;
  declare line: string;
  declare cursor: number;
  /** How many rows below the start of the prompt the cursor was left. */
  declare prevRows: number;
  declare history: string[];
  declare historyIndex: number;
  declare historySize: number;
  declare removeHistoryDuplicates: boolean;
  declare crlfDelay: number;
  declare escapeCodeTimeout: number;
  declare tabSize: number;
  declare paused?: boolean;
  declare closed?: boolean;
  declare _prompt: string;

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this._prompt = prompt;
  }

  getPrompt(): string {
    return this._prompt;
  }

  prompt(preserveCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.terminal || process.env.TERM === 'dumb') {
      this._writeToOutput(this._prompt);
      return;
    }
    if (!preserveCursor) this.cursor = 0;
    this._refreshLine();
  }

  question(query: string, options: unknown, callback?: unknown): unknown {
    const answer = typeof options === 'function' ? options : callback;
    const { signal } = Object(options) as { signal?: AbortSignal };
    if (typeof answer === 'function')
      ask(
        this,
        query,
        signal,
        (line) => answer(line),
        () => {},
      );
    return undefined;
  }

  write(data: string | Uint8Array | undefined, key?: Key): void {
    requireOpen(this);
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(data, key);
    else this._normalWrite(data);
  }

  pause(): this | undefined {
    requireOpen(this);
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  }

  resume(): this | undefined {
    requireOpen(this);
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this[insides].listening.clear();
    this.emit('close');
  }

  /** Moves past the line and starts an empty one. */
  clearLine(): void {
    this._moveCursor(Infinity);
    this._writeToOutput('\r\n');
    this.line = '';
    this.cursor = 0;
    this.prevRows = 0;
  }

  getCursorPos(): Position {
    return this._getDisplayPos(this._prompt + this.line.slice(0, this.cursor));
  }

  [Symbol.asyncIterator](): EventIterator<string> {
    const options = { close: ['close'], highWaterMark: LINES_AHEAD };
    this[insides].lines ??= new EventIterator(this, 'line', options, ([line]) => line as string);
    if (this.closed) this[insides].lines.return();
    return this[insides].lines;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** Closes because the user has given up, which a pending question must hear of. */
  _abandon(error: Error): void {
    const { question } = this[insides];
    this.close();
    question?.refuse(error);
  }

  _setRawMode(raw: boolean): boolean | undefined {
    const before = this.input.isRaw;
    this.input.setRawMode?.(raw);
    return before;
  }

  _writeToOutput(text: string): void {
    check.string('stringToWrite', text);
    this.output?.write(text);
  }

  _getDisplayPos(text: string): Position {
    return display().positionAfter(text, this.columns, this.tabSize);
  }

  _getCursorPos(): Position {
    return this.getCursorPos();
  }

  _refreshLine(): void {
    display().redraw(this);
  }

  _moveCursor(distance: number): void {
    if (distance === 0) return;
    const from = this.getCursorPos();
    this.cursor = Math.max(0, Math.min(this.cursor + distance, this.line.length));
    const to = this.getCursorPos();
    if (to.rows === from.rows) moveCursor(this.output, to.cols - from.cols, 0);
    else this._refreshLine();
  }

  _insertString(text: string): void {
    const { line, cursor } = this;
    editorOf(this).remember();
    this.line = line.slice(0, cursor) + text + line.slice(cursor);
    this.cursor += text.length;
    // Measuring the line for each character of a paste would cost the square of its length.
    const pasting = !this.isCompletionEnabled;
    const sameRow =
      pasting || this.getCursorPos().rows === this._getDisplayPos(this._prompt + line).rows;
    if (cursor >= line.length && sameRow) this._writeToOutput(text);
    else this._refreshLine();
  }

  _tabComplete(lists: boolean): void {
    if (this.completer) completion().complete(this, this.completer, lists);
  }

  /** Returns the line as it is to be reported: a 'history' listener may change the entry freely. */
  _addHistory(): string {
    const { line, history } = this;
    if (this.historySize === 0 || line.trim() === '') return line;
    if (history[0] !== line) {
      const earlier = this.removeHistoryDuplicates ? history.indexOf(line) : -1;
      if (earlier >= 0) history.splice(earlier, 1);
      if (history.unshift(line) > this.historySize) history.pop();
    }
    this.historyIndex = -1;
    this.emit('history', history);
    return line;
  }

  /** The Enter key. */
  _line(): void {
    const line = this._addHistory();
    editorOf(this).reset();
    this.clearLine();
    this._onLine(line);
  }

  _onLine(line: string): void {
    if (this[insides].question === undefined) this.emit('line', line);
    else takeQuestion(this)?.answer(line);
  }

  _normalWrite(data: string | Uint8Array | undefined): void {
    if (data === undefined) return;
    for (const line of this[insides].splitter.feed(data, this.crlfDelay)) this._onLine(line);
  }

  _ttyWrite(data: string | Uint8Array | undefined, key?: Key | null): void {
    editorOf(this).press(typeof data === 'string' ? data : undefined, key ?? {});
    // A paste may have wrapped unmeasured.
    if (this.isCompletionEnabled) this.prevRows = this.getCursorPos().rows;
  }
}

Object.assign(Shape.prototype.question, {
  [Symbol.for('nodejs.util.promisify.custom')]: promiseAnswer,
});

function configure(rl: Shape, options: InterfaceOptions): void {
  const { completer, history = [], historySize = 30, tabSize = 8 } = options;
  const { escapeCodeTimeout = ESCAPE_CODE_TIMEOUT } = options;
  if (completer !== undefined && typeof completer !== 'function') {
    throw errors.ERR_INVALID_ARG_VALUE('completer', completer);
  }
  if (!Number.isFinite(escapeCodeTimeout)) {
    throw errors.ERR_INVALID_ARG_VALUE('input.escapeCodeTimeout', escapeCodeTimeout);
  }
  rl.input = options.input;
  rl.output = options.output;
  rl.terminal = Boolean(options.terminal ?? options.output?.isTTY);
  rl.completer = completer;
  rl.isCompletionEnabled = true;
  rl.line = '';
  rl.cursor = 0;
  rl.prevRows = 0;
  rl.history = check.array('history', history);
  rl.historyIndex = -1;
  rl.historySize = check.number('historySize', historySize, { min: 0 });
  rl.removeHistoryDuplicates = Boolean(options.removeHistoryDuplicates);
  rl.crlfDelay = Math.max(100, options.crlfDelay || 0);
  rl.escapeCodeTimeout = escapeCodeTimeout;
  rl.tabSize = check.integer('tabSize', tabSize, { min: 1, max: check.UINT32.max });
  rl.setPrompt(options.prompt ?? '> ');
}

function connect(rl: Shape, signal: AbortSignal | undefined): void {
  const { input, output } = rl;
  const { listening, splitter } = rl[insides];
  listening.add(input, 'error', (error: unknown) => rl.emit('error', error));
  if (rl.terminal) {
    emitKeypressEvents(input, rl);
    listening.add(input, 'keypress', (text: string | undefined, key: Key) =>
      rl._ttyWrite(text, key),
    );
    if (output) listening.add(output, 'resize', () => rl._refreshLine());
    rl._setRawMode(true);
  } else {
    listening.add(input, 'data', (data: Uint8Array) => rl._normalWrite(data));
  }
  listening.add(input, 'end', () => {
    const rest = rl.terminal ? rl.line : splitter.rest();
    if (rest !== '') rl.emit('line', rest);
    rl.close();
  });
  if (signal?.aborted) nextTick(() => rl.close());
  else if (signal) listening.addAbort(signal, () => rl.close());
  input.resume();
}

export type Interface = Shape;
export const Interface = callable(Shape, function Interface(...args: InterfaceArguments): unknown {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, args);
  const rl = this as Shape;
  const [first, output, completer, terminal] = args;
  const gathered = (first as InterfaceOptions | undefined)?.input;
  const options = gathered
    ? (first as InterfaceOptions)
    : { input: first as Input, output, completer, terminal };
  const signal = check.signal('options.signal', options.signal);
  EventEmitter.call(rl);
  rl[insides] = { splitter: new LineSplitter(), listening: new Subscriptions() };
  configure(rl, options);
  connect(rl, signal);
  return undefined;
});

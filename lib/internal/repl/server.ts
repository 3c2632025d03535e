// The read-eval-print loop over a pair of streams.
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { makeRequire, standInModule } from 'gyre:internal/modules/commonjs';
import { resolvePath } from 'gyre:internal/modules/files';
import { exposeBuiltins } from 'gyre:internal/modules/input';
import { process } from 'gyre:internal/process/process';
import { type Command, standardCommands } from 'gyre:internal/repl/commands';
import { complete } from 'gyre:internal/repl/complete';
import { evaluate, Recoverable, type Settings } from 'gyre:internal/repl/evaluate';
import { wantsColor } from 'gyre:internal/util/color-support';
import { inspect } from 'gyre:internal/util/inspect';
import { createContext } from 'gyre:internal/vm/context';
import { runInContext } from 'gyre:internal/vm/script';
import readline from 'gyre:node/readline';

const consoles = lazy(() => import('gyre:node/console'));
const fs = lazy(() => import('gyre:node/fs'));

const own = defineErrors({
  ERR_INVALID_REPL_EVAL_CONFIG: [
    TypeError,
    'Cannot specify both "breakEvalOnSigint" and "eval" for REPL',
  ],
});

export const REPL_MODE_SLOPPY = Symbol('repl-sloppy');
export const REPL_MODE_STRICT = Symbol('repl-strict');

type Done = (error?: unknown, result?: unknown) => void;
type Evaluator = (code: string, context: object, filename: string, done: Done) => void;

interface Terminal {
  isTTY?: boolean;
  isRaw?: boolean;
  setRawMode?(raw: boolean): void;
  write(text: string): unknown;
}

export interface Options {
  prompt?: string;
  input?: unknown;
  output?: unknown;
  terminal?: boolean;
  eval?: Evaluator;
  useColors?: boolean;
  useGlobal?: boolean;
  ignoreUndefined?: boolean;
  writer?: (value: unknown) => string;
  completer?: unknown;
  replMode?: symbol;
  breakEvalOnSigint?: boolean;
  historySize?: number;
}

/** The part of readline's Interface that is used here. */
interface LineEditor {
  input: Terminal & { prependListener(event: string, listener: (...args: never[]) => void): void };
  output: Terminal;
  terminal: boolean;
  closed?: boolean;
  line: string;
  history: string[];
  historySize: number;
  on(event: string, listener: (...args: never[]) => void): unknown;
  emit(event: string, ...args: unknown[]): boolean;
  setPrompt(prompt: string): void;
  prompt(preserveCursor?: boolean): void;
  write(text: string | null, key?: object): void;
  close(): void;
}

const Interface = readline.Interface as unknown as new (options: object) => LineEditor;

export const writer = Object.assign((value: unknown): string => inspect(value, writer.options), {
  options: { showProxy: true } as object,
});

export class REPLServer extends Interface {
  context: object = globalThis;
  readonly commands: Record<string, Command> = Object.create(null);
  /** What has been evaluated, for ".save". */
  lines: string[] = [];
  editorMode = false;
  last: unknown;
  lastError: unknown;
  eval: Evaluator;
  writer: (value: unknown) => string;
  readonly useColors: boolean;
  readonly useGlobal: boolean;
  readonly ignoreUndefined: boolean;
  readonly replMode: symbol;
  readonly breakEvalOnSigint: boolean;
  #prompt: string;
  #unfinished = '';
  #count = 0;
  #interrupted = false;
  /** Lines that arrived while an await was pending, which run after it. */
  #backlog: string[] | undefined;

  constructor(given: Options | string = {}) {
    const options: Options = typeof given === 'string' ? { prompt: given } : given;
    if (options.breakEvalOnSigint && options.eval) throw own.ERR_INVALID_REPL_EVAL_CONFIG();
    const {
      input = process.stdin,
      output = process.stdout,
      terminal,
      historySize,
      prompt = '> ',
    } = options;
    const completer = options.completer ?? ((line: string) => this.#complete(line));
    super({ input, output, terminal, historySize, prompt, completer });
    this.#prompt = prompt;
    this.useColors = options.useColors ?? (this.terminal && wantsColor(this.output));
    this.useGlobal = Boolean(options.useGlobal);
    this.ignoreUndefined = Boolean(options.ignoreUndefined);
    this.replMode = options.replMode ?? REPL_MODE_SLOPPY;
    this.breakEvalOnSigint = Boolean(options.breakEvalOnSigint);
    this.eval =
      options.eval ??
      ((code, context, filename, done) => this.#evaluate(code, context, filename, done));
    this.writer =
      options.writer ?? ((value) => inspect(value, { colors: this.useColors, ...writer.options }));
    Object.assign(this.commands, standardCommands(this.useGlobal));
    this.resetContext();
    this.on('line', (line: string) => this.#onLine(line));
    this.on('SIGINT', () => this.#onInterrupt());
    this.on('close', () => this.#backlog === undefined && this.emit('exit'));
    this.displayPrompt();
  }

  print(text: string): void {
    this.output.write(text);
  }

  createContext(): object {
    const context = this.useGlobal ? globalThis : createContext();
    if (!this.useGlobal) {
      const builtIn = runInContext('Object.getOwnPropertyNames(globalThis)', context) as string[];
      for (const name of Object.getOwnPropertyNames(globalThis)) {
        if (!builtIn.includes(name))
          defineLazy(context, name, () => Reflect.get(globalThis, name), false);
      }
      defineLazy(context, 'global', () => context, false);
      defineLazy(
        context,
        'console',
        () => Reflect.construct(consoles().default.Console, [this.output]),
        false,
      );
    }
    const module = standInModule('<repl>', resolvePath('.', 'repl'));
    defineLazy(context, 'module', () => module, false);
    defineLazy(context, 'require', () => makeRequire(module), false);
    exposeBuiltins(context);
    return context;
  }

  resetContext(): void {
    this.context = this.createContext();
    this.lines = [];
    this.#offer('_', () => this.last);
    this.#offer('_error', () => this.lastError);
    this.emit('reset', this.context);
  }

  /** The name follows the session until the user assigns to it. */
  #offer(name: string, get: () => unknown): void {
    const set = (value: unknown): void => {
      Object.defineProperty(this.context, name, { value, writable: true, configurable: true });
      this.print(`Expression assignment to ${name} now disabled.\n`);
    };
    Object.defineProperty(this.context, name, { get, set, configurable: true });
  }

  defineCommand(keyword: string, command: Command | Command['action']): void {
    const defined = typeof command === 'function' ? { action: command } : command;
    check.func('cmd.action', defined.action);
    this.commands[keyword] = defined;
  }

  override setPrompt(prompt: string): void {
    // readline's constructor calls this before the fields exist.
    if (#prompt in this) this.#prompt = prompt;
    super.setPrompt(prompt);
  }

  displayPrompt(preserveCursor?: boolean): void {
    if (this.closed) return;
    super.setPrompt(this.editorMode ? '' : this.#unfinished === '' ? this.#prompt : '| ');
    this.prompt(preserveCursor);
  }

  clearBufferedCommand(): void {
    this.#unfinished = '';
  }

  /** In editor mode, Ctrl+D runs what was typed and leaves the REPL open. */
  override close(): void {
    if (!this.editorMode) {
      super.close();
      return;
    }
    this.editorMode = false;
    this.print('\n');
    this.submit('');
    if (!this.terminal) super.close();
  }

  setupHistory(
    config: string | { filePath?: string; size?: number; onHistoryFileLoaded?: Done },
    done?: Done,
  ): void {
    const {
      filePath,
      size,
      onHistoryFileLoaded = done,
    } = typeof config === 'string' ? { filePath: config } : config;
    this.historySize = size ?? this.historySize;
    const attempt = (action: (path: string) => void): boolean => {
      try {
        if (filePath) action(filePath);
        return true;
      } catch (error) {
        this.print(`\nREPL session history will not be persisted: ${(error as Error).message}\n`);
        this.displayPrompt();
        return false;
      }
    };
    let usable = attempt((path) => {
      fs().default.appendFileSync(path, '', { mode: 0o600 });
      const saved = `${fs().default.readFileSync(path, 'utf8')}`.split(/\r?\n/).filter(Boolean);
      this.history = saved.slice(0, this.historySize);
    });
    this.on('history', (history: string[]) => {
      if (usable) usable = attempt((path) => fs().default.writeFileSync(path, history.join('\n')));
    });
    process.nextTick(() => onHistoryFileLoaded?.(null, this));
  }

  /** Evaluates a line, together with any unfinished ones before it. */
  submit(line: string): void {
    const code = `${this.#unfinished}${line}\n`;
    this.#unfinished = '';
    const done: Done = (...outcome) => {
      const [error, result] = outcome;
      if (error instanceof Recoverable) {
        this.#unfinished = code;
      } else if (error !== null && error !== undefined) {
        this.report(error);
      } else {
        this.lines.push(code.trimEnd());
        if (outcome.length > 1) this.#show(result);
      }
      this.displayPrompt();
    };
    try {
      this.eval(code, this.context, `REPL${++this.#count}`, done);
    } catch (error) {
      done(error);
    }
  }

  report(error: unknown): void {
    this.lastError = error;
    let text = this.writer(error);
    if (Error.isError(error)) {
      // Frames from the typed code downwards are the REPL's own.
      text = text
        .replace(/^REPL\d+:\d+\n/, '')
        .replace(/\n.*\bat (?:REPL\d+|.*\(?node:internal).*?( \{)?(?=\n|$)/g, '$1');
    }
    const excerpt = /^.*\n[ \t]*\^*\n\n/.exec(text)?.[0] ?? '';
    const rest = text.slice(excerpt.length);
    this.print(`${excerpt}Uncaught${rest.includes('\n') ? ':\n' : ' '}${rest}\n`);
  }

  #show(result: unknown): void {
    if (result === undefined && this.ignoreUndefined) return;
    this.last = result;
    this.print(`${this.writer(result)}\n`);
  }

  #settings(context: object, filename: string): Settings {
    return {
      context,
      filename,
      strict: this.replMode === REPL_MODE_STRICT,
      breakOnSigint: this.breakEvalOnSigint,
    };
  }

  #complete(line: string): [string[], string] {
    return complete(line, Object.keys(this.commands), this.#settings(this.context, 'REPL'));
  }

  #evaluate(code: string, context: object, filename: string, done: Done): void {
    if (code.trim() === '') {
      done(null);
      return;
    }
    const fail = (error: unknown): void => {
      // Reported here, since `done` would take a thrown null for success.
      if (!(error instanceof Recoverable)) this.report(error);
      done(error instanceof Recoverable ? error : null);
    };
    // A terminal in raw mode turns Ctrl+C into a key, which nobody reads while code runs.
    const raw = this.breakEvalOnSigint && this.input.isRaw;
    let outcome: ReturnType<typeof evaluate>;
    try {
      if (raw) this.input.setRawMode?.(false);
      outcome = evaluate(code, this.#settings(context, filename));
    } catch (error) {
      fail(error);
      return;
    } finally {
      if (raw) this.input.setRawMode?.(true);
    }
    if (outcome.awaited)
      this.#wait(outcome.value as Promise<unknown>, (value) => done(null, value), fail);
    else done(null, outcome.value);
  }

  #wait(
    promise: Promise<unknown>,
    succeed: (value: unknown) => void,
    fail: (error: unknown) => void,
  ): void {
    const backlog: string[] = [];
    this.#backlog = backlog;
    const settle = (tell: (outcome: unknown) => void) => (outcome: unknown) => {
      // Ctrl+C has given up on it.
      if (this.#backlog !== backlog) return;
      this.#backlog = undefined;
      const wasClosed = this.closed;
      tell(outcome);
      for (const line of backlog) this.#onLine(line);
      if (wasClosed && this.#backlog === undefined) this.emit('exit');
    };
    promise.then(settle(succeed), settle(fail));
  }

  #onLine(line: string): void {
    this.#interrupted = false;
    const [, keyword, argument] = /^\s*\.([A-Za-z]\w*)\s*(.*)$/.exec(line) ?? [];
    if (this.#backlog !== undefined) {
      this.#backlog.push(line);
    } else if (this.editorMode) {
      this.#unfinished += `${line}\n`;
    } else if (keyword in this.commands) {
      this.commands[keyword].action.call(this, argument.trim());
    } else if (keyword !== undefined && this.#unfinished === '') {
      this.print('Invalid REPL keyword\n');
      this.displayPrompt();
    } else {
      this.submit(line);
    }
  }

  #onInterrupt(): void {
    const idle = this.line === '' && this.#unfinished === '' && !this.editorMode && !this.#backlog;
    this.write(null, { ctrl: true, name: 'e' });
    this.print('\n');
    if (idle && this.#interrupted) {
      this.close();
      return;
    }
    if (idle) this.print('(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n');
    this.#interrupted = idle;
    this.#backlog = undefined;
    this.editorMode = false;
    this.clearBufferedCommand();
    this.write(null, { ctrl: true, name: 'u' });
    this.displayPrompt();
  }
}

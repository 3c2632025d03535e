// Runs what was typed at the REPL, and tells a mistake from input that is only unfinished.
import { contexts } from 'gyre:internal/vm/options';
import * as native from 'gyre:native/vm';

export class Recoverable extends SyntaxError {
  readonly err: unknown;

  constructor(err?: unknown) {
    super();
    this.err = err;
  }
}

export interface Settings {
  readonly context: object;
  readonly filename: string;
  readonly strict: boolean;
  readonly breakOnSigint: boolean;
}

type Compiled = ReturnType<typeof native.compileScript>[0];

const occurrences = (text: string, part: string): number => text.split(part).length - 1;

function isUnfinished({ message }: Error, code: string): boolean {
  if (/^(?:Unexpected end of input|Unterminated template|Missing } in template)/.test(message))
    return true;
  if (message.startsWith('missing ) after')) return occurrences(code, '(') > occurrences(code, ')');
  if (message !== 'Invalid or unexpected token') return false;
  return code.lastIndexOf('/*') > code.lastIndexOf('*/') || code.trimEnd().endsWith('\\');
}

const DECLARATION = /^\s*(?:const|let|var)\s+([\w$]+|\{[^=]*\}|\[[^=]*\])\s*=([\s\S]*?);?\s*$/;

/** Ways to run code that awaits. A lone declaration becomes a global, so that it outlives the line. */
function asyncForms(code: string): string[] {
  const forms = [`(async () => (${code.replace(/;\s*$/, '')}\n))()`, `(async () => {${code}\n})()`];
  const [, pattern, value] = DECLARATION.exec(code) ?? [];
  if (pattern === undefined) return forms;
  const names = pattern.match(/[\w$]+(?![\w$]|\s*:)/g);
  return [`var ${names}; (async () => void (${pattern} = (${value}\n)))()`, ...forms];
}

function compile(code: string, { context, filename, strict }: Settings): Compiled {
  const text = strict ? `'use strict'; void 0; ${code}` : code;
  return native.compileScript({ text, filename }, contexts.get(context))[0];
}

/** The first form that compiles, or else the last one's error. */
function compileFirst(forms: string[], settings: Settings): Compiled | Error {
  let failure = new SyntaxError();
  for (const form of forms) {
    try {
      return compile(form, settings);
    } catch (error) {
      failure = error as SyntaxError;
    }
  }
  return failure;
}

/** `{ a: 1 }` is meant as an object, not as a block. */
function plainForms(code: string): string[] {
  return /^\s*\{/.test(code) && !/;\s*$/.test(code) ? [`(${code.trim()}\n)`, code] : [code];
}

export function isValidSyntax(code: string): boolean {
  const settings = { context: globalThis, filename: 'REPL', strict: false, breakOnSigint: false };
  return !Error.isError(compileFirst([...plainForms(code), ...asyncForms(code)], settings));
}

/** If `awaited`, the value is a promise for the result. Throws Recoverable when more must be typed. */
export function evaluate(code: string, settings: Settings): { value: unknown; awaited: boolean } {
  const plain = compileFirst(plainForms(code), settings);
  const awaited = Error.isError(plain) && /\bawait\b/.test(code);
  const script = awaited ? compileFirst(asyncForms(code), settings) : plain;
  if (Error.isError(script)) {
    // Without its awaits, the code shows whether anything else is wrong with it.
    const error = awaited ? compileFirst([code.replace(/\bawait\b/g, '     ')], settings) : plain;
    const unclosed = /^\s*\{/.test(code) && occurrences(code, '{') > occurrences(code, '}');
    if (Error.isError(error) && (unclosed || isUnfinished(error, code)))
      throw new Recoverable(error);
    throw Error.isError(error) ? error : plain;
  }
  const limits = { breakOnSigint: settings.breakOnSigint, displayErrors: false };
  return { value: native.runScript(script, contexts.get(settings.context), limits), awaited };
}

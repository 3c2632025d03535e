// The Tab key: the first press fills in what all candidates share, and a second lists them.
import { tabulate } from 'gyre:internal/readline/display';
import type { Interface } from 'gyre:internal/readline/interface';
import { inspect } from 'gyre:internal/util/inspect';

export type Completions = [candidates: string[], completed: string];
export type Completer = (
  line: string,
  done: (error: unknown, result?: Completions) => void,
) => Completions | Promise<Completions> | undefined;

function sharedPrefix(words: string[]): string {
  return words.reduce((prefix, word) => {
    let length = 0;
    while (length < prefix.length && prefix[length] === word[length]) length++;
    return prefix.slice(0, length);
  }, words[0] ?? '');
}

function apply(editor: Interface, [candidates, completed]: Completions, lists: boolean): void {
  if (!candidates?.length) return;
  const prefix = sharedPrefix(candidates.filter((candidate) => candidate !== ''));
  if (!completed.startsWith(prefix)) {
    if (prefix.startsWith(completed)) {
      editor._insertString(prefix.slice(completed.length));
      return;
    }
    // The completer has corrected what was typed, such as its case.
    const start = Math.max(0, editor.cursor - completed.length);
    editor.line = editor.line.slice(0, start) + prefix + editor.line.slice(editor.cursor);
    editor.cursor = start + prefix.length;
    editor._refreshLine();
  } else if (lists) {
    editor._writeToOutput(tabulate(candidates, editor.columns));
    editor.prevRows = 0;
    editor._refreshLine();
  }
}

/** A completer may return its result, return a promise of it, or take a callback. */
export function complete(editor: Interface, completer: Completer, lists: boolean): void {
  function done(error: unknown, result?: Completions): void {
    if (editor.closed) return;
    editor.resume();
    if (error) editor._writeToOutput(`Tab completion error: ${inspect(error)}`);
    else if (result) apply(editor, result, lists);
  }
  editor.pause();
  let result: ReturnType<Completer>;
  try {
    result = completer.call(editor, editor.line.slice(0, editor.cursor), done);
  } catch (error) {
    done(error);
    return;
  }
  if (completer.length === 2) return;
  if (result instanceof Promise) result.then((value) => done(null, value), done);
  else done(null, result);
}

// The REPL's own commands, such as ".help".
import { lazy } from 'gyre:internal/lazy';
import type { REPLServer } from 'gyre:internal/repl/server';

const fs = lazy(() => import('gyre:node/fs'));

export interface Command {
  help?: string;
  action(this: REPLServer, argument: string): void;
}

export function standardCommands(useGlobal: boolean): Record<string, Command> {
  return {
    break: {
      help: 'Sometimes you get stuck, this gets you out',
      action() {
        this.clearBufferedCommand();
        this.displayPrompt();
      },
    },
    clear: {
      help: useGlobal ? 'Alias for .break' : 'Break, and also clear the local context',
      action() {
        this.clearBufferedCommand();
        if (!useGlobal) {
          this.print('Clearing context...\n');
          this.resetContext();
        }
        this.displayPrompt();
      },
    },
    editor: {
      help: 'Enter editor mode',
      action() {
        this.editorMode = true;
        this.print('// Entering editor mode (Ctrl+D to finish, Ctrl+C to cancel)\n');
        this.displayPrompt();
      },
    },
    exit: {
      help: 'Exit the REPL',
      action() {
        this.close();
      },
    },
    help: {
      help: 'Print this help message',
      action() {
        const names = Object.keys(this.commands).sort();
        const width = Math.max(...names.map((name) => name.length)) + 3;
        for (const name of names)
          this.print(`${`.${name.padEnd(width)}${this.commands[name].help ?? ''}`.trimEnd()}\n`);
        if (this.terminal)
          this.print('\nPress Ctrl+C to abort current expression, Ctrl+D to exit the REPL\n');
        this.displayPrompt();
      },
    },
    load: {
      help: 'Load JS from a file into the REPL session',
      action(file) {
        let code: string;
        try {
          code = fs().default.readFileSync(file, 'utf8') as string;
        } catch (error) {
          this.print(`Failed to load: ${file}: ${(error as Error).message}\n`);
          this.displayPrompt();
          return;
        }
        this.submit(code);
      },
    },
    save: {
      help: 'Save all evaluated commands in this REPL session to a file',
      action(file) {
        try {
          fs().default.writeFileSync(file, this.lines.join('\n'));
          this.print(`Session saved to: ${file}\n`);
        } catch (error) {
          this.print(`Failed to save: ${file}: ${(error as Error).message}\n`);
        }
        this.displayPrompt();
      },
    },
  };
}

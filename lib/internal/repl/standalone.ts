// The REPL that gyre starts when it is given nothing to run.
import { resolvePath } from 'gyre:internal/modules/files';
import { process } from 'gyre:internal/process/process';
import { REPL_MODE_SLOPPY, REPL_MODE_STRICT, REPLServer } from 'gyre:internal/repl/server';

const HISTORY_SIZE = 1000;

export function startStandalone(): void {
  const { HOME, NODE_NO_READLINE, NODE_REPL_HISTORY, NODE_REPL_HISTORY_SIZE, NODE_REPL_MODE } =
    process.env;
  process.stdout.write(
    `Welcome to gyre ${process.versions.gyre} (Node.js ${process.version}).\nType ".help" for more information.\n`,
  );
  const server = new REPLServer({
    useGlobal: true,
    breakEvalOnSigint: true,
    terminal: NODE_NO_READLINE === '1' ? false : undefined,
    replMode: NODE_REPL_MODE === 'strict' ? REPL_MODE_STRICT : REPL_MODE_SLOPPY,
    historySize: Number(NODE_REPL_HISTORY_SIZE) > 0 ? Number(NODE_REPL_HISTORY_SIZE) : HISTORY_SIZE,
  });
  if (server.terminal) {
    server.setupHistory(
      NODE_REPL_HISTORY?.trim() ?? (HOME ? resolvePath(HOME, '.node_repl_history') : ''),
    );
  }
  // What a timer or a promise throws ends the line's work, not the session.
  process.addUncaughtExceptionCaptureCallback((error: unknown) => {
    if (process.listenerCount('uncaughtException') > 0) return false;
    server.report(error);
    server.displayPrompt();
    return true;
  });
  server.on('exit', () => process.exit());
}

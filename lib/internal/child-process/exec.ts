// exec and execFile: a child whose output is collected for a callback.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { ChildProcess } from 'gyre:internal/child-process/child';
import { checkLimits, checkMaxBuffer, ownOptions } from 'gyre:internal/child-process/command';
import { childErrors } from 'gyre:internal/child-process/errors';
import {
  type ExecCallback,
  type ExecOptions,
  readExec,
  readExecFile,
} from 'gyre:internal/child-process/overloads';
import { spawn } from 'gyre:internal/child-process/spawn';
import type { Readable } from 'gyre:internal/stream/readable';
import { Timeout } from 'gyre:internal/timers/timeout';

/** Returns a function that gives what has come so far, which is cut at the limit. */
function collect(
  stream: Readable | null | undefined,
  encoding: string | undefined,
  limit: number,
  overflow: () => void,
): () => string | Buffer {
  const chunks: (string | Buffer)[] = [];
  let room = limit;
  if (encoding) stream?.setEncoding(encoding);
  stream?.on('data', (chunk: string | Buffer) => {
    const isText = typeof chunk === 'string';
    const size = isText
      ? Buffer.byteLength(chunk, stream.readableEncoding ?? 'utf8')
      : chunk.length;
    chunks.push(size > room ? chunk.slice(0, Math.max(room, 0)) : chunk);
    room -= size;
    if (room < 0) overflow();
  });
  return () =>
    encoding || stream?.readableEncoding ? chunks.join('') : Buffer.concat(chunks as Buffer[]);
}

export function execFile(file: string, ...rest: unknown[]): ChildProcess {
  const { args, options: given, callback } = readExecFile(rest);
  const options = ownOptions<ExecOptions>({ encoding: 'utf8' }, given);
  const killSignal = checkLimits(options);
  const limit = checkMaxBuffer(options.maxBuffer);
  const encoding = Buffer.isEncoding(options.encoding) ? (options.encoding as string) : undefined;
  const { cwd, env, gid, uid, shell, signal, argv0 } = options;
  const child = spawn(file, args, { cwd, env, gid, uid, shell, signal, argv0, killSignal });

  let failure: Error | undefined;
  let finished = false;

  function stopReading(): void {
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  function stop(): void {
    stopReading();
    child.kill(killSignal);
  }

  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) =>
    collect(child[name], encoding, limit, () => {
      failure ??= childErrors.ERR_CHILD_PROCESS_STDIO_MAXBUFFER(name);
      stop();
    }),
  );
  const timer = options.timeout ? new Timeout(stop, options.timeout) : undefined;

  function finish(code?: number | null, signalCode?: string | null): void {
    if (finished) return;
    finished = true;
    timer?.close();
    if (callback === undefined) return;
    const [out, err] = [stdout(), stderr()];
    if (failure === undefined && code === 0) {
      callback(null, out, err);
      return;
    }
    const cmd = [file, ...args].join(' ');
    failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${err}`), {
      code,
      killed: child.killed,
      signal: signalCode,
    });
    callback(Object.assign(failure, { cmd }), out, err);
  }

  child.on('close', finish);
  child.on('error', (error: Error) => {
    failure = error;
    stopReading();
    finish();
  });
  return child;
}

export function exec(
  command: string,
  options?: ExecOptions | ExecCallback,
  callback?: ExecCallback,
): ChildProcess {
  if (typeof options === 'function') return execFile(command, readExec(command, {}), options);
  return execFile(command, readExec(command, options), callback);
}

/** The promise carries the child, and a rejection the output. */
function addPromiseForm(original: (...args: never[]) => ChildProcess): void {
  function promised(...args: unknown[]): Promise<unknown> {
    const { promise, resolve, reject } = Promise.withResolvers();
    const done: ExecCallback = (error, stdout, stderr) => {
      if (error === null) resolve({ stdout, stderr });
      else reject(Object.assign(error, { stdout, stderr }));
    };
    return Object.assign(promise, { child: Reflect.apply(original, undefined, [...args, done]) });
  }
  Object.defineProperty(promised, 'name', { value: original.name });
  Object.defineProperty(original, Symbol.for('nodejs.util.promisify.custom'), { value: promised });
}
addPromiseForm(exec);
addPromiseForm(execFile);

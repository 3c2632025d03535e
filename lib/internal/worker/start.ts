// The inside of a worker: it reads its briefing, ties `process` to the parent and runs the program.
import { ledger } from 'gyre:internal/fs/calls';
import { lazy, once } from 'gyre:internal/lazy';
import { type NativePort, PortHandle } from 'gyre:internal/messaging/port-handle';
import { Module } from 'gyre:internal/modules/commonjs';
import { prepareLoaders } from 'gyre:internal/modules/main';
import { process, thread } from 'gyre:internal/process/object';
import { emitWarning } from 'gyre:internal/process/warning';
import { type Briefing, type Note, self } from 'gyre:internal/worker/protocol';
import type { Streams } from 'gyre:internal/worker/stdio';
import { isolateEnvironment } from 'gyre:native/process';
import * as native from 'gyre:native/worker';

const entry = lazy(() => import('gyre:internal/modules/entry'));
const epitaphs = lazy(() => import('gyre:internal/worker/epitaph'));
const input = lazy(() => import('gyre:internal/modules/input'));
const letters = lazy(() => import('gyre:internal/worker/letters'));
const stdio = lazy(() => import('gyre:internal/worker/stdio'));

const EVAL_NAME = '[worker eval]';

function ignore(): void {}

function hear(message: unknown): void {
  const note = message as Note;
  if (note.type === 'letter') letters().answerLetter(note);
  else if (note.type === 'data') streams().receiver(0, true).take(note.chunk);
  else if (note.type === 'read') streams().sender(note.fd).grant(note.size);
}

const control = once(() => {
  const port = native.controlPort() as NativePort;
  return new PortHandle(port, { onMessage: hear, onMessageError: ignore, onClose: ignore });
});

let madeStreams: Streams | undefined;

function streams(): Streams {
  madeStreams ??= new (stdio().Streams)(control());
  return madeStreams;
}

function tell(note: Note): void {
  control().post(note, undefined);
}

function redirectStdio(hasStdin: boolean): void {
  function stdin(): unknown {
    const receiver = streams().receiver(0, true);
    if (!hasStdin) receiver.finish();
    return receiver.stream;
  }
  const stdout = (): unknown => streams().sender(1).stream;
  const stderr = (): unknown => streams().sender(2).stream;
  for (const [name, get] of Object.entries({ stdin, stdout, stderr })) {
    Object.defineProperty(process, name, { get, enumerable: true, configurable: true });
  }
}

function trackFiles(): void {
  ledger.opened = (fd) => {
    if (!native.rememberFile(fd))
      emitWarning(`File descriptor ${fd} opened in unmanaged mode twice`);
    return fd;
  };
  ledger.closing = (fd) => {
    if (native.forgetFile(fd)) return;
    emitWarning(`File descriptor ${fd} closed but not opened in unmanaged mode`);
  };
  ledger.collected = native.forgetFile;
}

/** Before the process object takes in its command line. */
export function becomeWorker(id: number): void {
  thread.isMain = false;
  thread.id = id;
  thread.flush = () => madeStreams?.finish();
  thread.bequeath = (error) => tell({ type: 'error', epitaph: epitaphs().describe(error) });
  const briefing = control().receive()?.message as Briefing;
  self.briefing = briefing;
  self.environmentData = briefing.environmentData;
  if (briefing.env !== undefined) isolateEnvironment(briefing.env);
  if (briefing.tracksFiles) trackFiles();
  redirectStdio(briefing.hasStdin);
  control().start();
}

export function runWorkerProgram(): void {
  const { program, argv } = self.briefing as Briefing;
  const { kind, source } = program;
  process.argv.push(kind === 'text' ? EVAL_NAME : source, ...argv);
  tell({ type: 'online' });
  prepareLoaders();
  if (kind === 'file') {
    Module.runMain(source);
  } else if (kind === 'url') {
    entry().runMainURL(source);
  } else {
    input().runText(source, EVAL_NAME);
  }
}

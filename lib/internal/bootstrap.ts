// The root of the snapshot. Its exports are the hooks of src/engine/runtime.hpp, and whatever it
// imports is evaluated at build time.
import 'gyre:internal/buffer/buffer';
import 'gyre:internal/console/global';
import { setContext } from 'gyre:internal/context';
import { drain } from 'gyre:internal/dispatch';
import 'gyre:internal/globals';
import { lazy, runStartActions } from 'gyre:internal/lazy';
import { runMain } from 'gyre:internal/modules/main';
import * as life from 'gyre:internal/process/life';
import { prepareStackTrace } from 'gyre:internal/stack-trace';
import { scheduleDrain } from 'gyre:internal/timers/immediate';
import { reportUncaught, type Site } from 'gyre:internal/uncaught';
import { threadId } from 'gyre:native/engine';
import 'gyre:node/fs';
import 'gyre:node/fs/promises';
import 'gyre:node/http';
import 'gyre:node/net';

export { dispatch, drain } from 'gyre:internal/dispatch';
export { trackRejection } from 'gyre:internal/rejections';
export { settleRequest } from 'gyre:internal/request';
export { formatStack } from 'gyre:internal/stack-trace';

const consultant = lazy(() => import('gyre:internal/doctor/consultant'));
const worker = lazy(() => import('gyre:internal/worker/start'));

Object.defineProperty(Error, 'prepareStackTrace', {
  value: prepareStackTrace,
  writable: true,
  configurable: true,
});

export function start(): void {
  runStartActions();
  const id = threadId();
  // As in src/native/doctor/consult.hpp.
  if (id === -1) {
    consultant().answer();
    return;
  }
  if (id !== 0) worker().becomeWorker(id);
  life.begin();
  if (id === 0) runMain();
  else worker().runWorkerProgram();
  drain();
  life.noteLoopStart();
}

export function uncaught(error: unknown, site: Site | undefined): void {
  reportUncaught(error, 'uncaughtException', site);
  life.noteLoopStart();
  // The throw cut a drain short, or came in place of one.
  scheduleDrain();
}

export function beforeExit(): void {
  setContext(undefined);
  life.emitBeforeExit();
  drain();
}

/** Does not return. */
export function exit(): void {
  setContext(undefined);
  life.finish();
}

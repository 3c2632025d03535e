// postMessageToThread(): a message to any thread of the process, answered on a channel of its own.
import * as check from 'gyre:internal/check';
import { sortTransfer } from 'gyre:internal/clone/clone';
import { defineErrors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { wrapPort } from 'gyre:internal/messaging/port';
import { PortHandle } from 'gyre:internal/messaging/port-handle';
import { process } from 'gyre:internal/process/object';
import { clearTimeout, setTimeout } from 'gyre:internal/timers/timeout';
import { addressOf, type Note } from 'gyre:internal/worker/protocol';
import * as engine from 'gyre:native/engine';
import * as native from 'gyre:native/messaging';

const letterErrors = defineErrors({
  ERR_WORKER_MESSAGING_ERRORED: [
    Error,
    'The destination thread threw an error while processing the message',
  ],
  ERR_WORKER_MESSAGING_FAILED: [Error, 'Cannot find the destination thread or listener'],
  ERR_WORKER_MESSAGING_SAME_THREAD: [Error, 'Cannot send a message to the same thread'],
  ERR_WORKER_MESSAGING_TIMEOUT: [Error, 'Sending a message to another thread timed out'],
});

type Letter = Extract<Note, { type: 'letter' }>;
type Answer = 'heard' | 'unheard' | 'threw';

export function answerLetter({ sender, value, reply }: Letter): void {
  let answer: Answer = 'threw';
  try {
    answer = process.emit('workerMessage', value, sender) ? 'heard' : 'unheard';
  } catch {
    // The sender is told instead.
  }
  reply.postMessage(answer);
  reply.close();
}

/** A worker's letters come to its control port. The main thread has none, so it opens this. */
export const openMainLetterbox = once((): void => {
  const ignore = (): void => {};
  const onMessage = (letter: unknown): void => answerLetter(letter as Letter);
  const handle = new PortHandle(native.makePort(), {
    onMessage,
    onMessageError: ignore,
    onClose: ignore,
  });
  native.subscribe(handle.port, addressOf(0));
  handle.start();
});

export async function postMessageToThread(
  threadId: number,
  value?: unknown,
  listOrTimeout: unknown[] | number = [],
  givenTimeout?: number,
): Promise<void> {
  const hasList = typeof listOrTimeout !== 'number';
  const timeout = hasList ? givenTimeout : listOrTimeout;
  const list = hasList ? [...listOrTimeout] : [];
  if (timeout !== undefined) check.number('timeout', timeout, { min: 0 });
  if (threadId === engine.threadId()) throw letterErrors.ERR_WORKER_MESSAGING_SAME_THREAD();

  const [near, far] = native.makeChannel();
  const reply = wrapPort(far);
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const handle = new PortHandle(near, {
    onMessage: resolve,
    onMessageError: resolve,
    onClose: () => resolve('unheard'),
  });
  handle.reference(true);
  handle.start();
  const timer = timeout === undefined ? undefined : setTimeout(() => resolve('late'), timeout);
  try {
    const letter: Letter = { type: 'letter', sender: engine.threadId(), value, reply };
    native.broadcast(near, addressOf(threadId), letter, sortTransfer([reply, ...list]));
    const answer = await promise;
    if (answer === 'late') throw letterErrors.ERR_WORKER_MESSAGING_TIMEOUT();
    if (answer === 'threw') throw letterErrors.ERR_WORKER_MESSAGING_ERRORED();
    if (answer !== 'heard') throw letterErrors.ERR_WORKER_MESSAGING_FAILED();
  } finally {
    clearTimeout(timer);
    handle.close();
  }
}

// Messages as tasks: those of ports and broadcast channels, and the window's own.
import { setCaller } from 'gyre:browser/callbacks';
import { queueTask, Task } from 'gyre:browser/loop';
import { window } from 'gyre:browser/window';
import { structuredClone } from 'gyre:internal/clone/clone';
import type { Resource } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { isMessagePort } from 'gyre:internal/messaging/port';
import { fire } from 'gyre:web/event-target';
import { isObject } from 'gyre:web/idl';
import { messageEvent } from 'gyre:web/message-event';

/** A port has one message in the queue at a time, so a flood of them lets other tasks in. */
export function queueMessages(port: Resource, deliverOne: () => boolean): void {
  // Observers know where the port was made, so it stands as the cause of its listeners' calls.
  const work = Object.assign(port, { type: 'Message', asyncContext: undefined });
  function steps(task: Task): void {
    setCaller(work);
    if (deliverOne()) task.queue();
  }
  new Task(work.type, steps).queue();
}

/** There is one window and it has no origin, so every target origin matches. */
export function postMessage(
  message: unknown,
  options: string | { transfer?: Iterable<unknown> } | undefined = undefined,
  list: Iterable<unknown> = [],
): void {
  if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('message');
  const transfer = [...(isObject(options) ? (options.transfer ?? []) : list)];
  const { data, ports } = structuredClone(
    { data: message, ports: transfer.filter(isMessagePort) },
    { transfer },
  );
  queueTask('Message', () => fire(window, messageEvent('message', data, ports, window)));
}

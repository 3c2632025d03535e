// util.transferableAbortSignal(): a signal whose copy on another thread aborts when it does.
import { trait, transferable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { PortHandle } from 'gyre:internal/messaging/port-handle';
import * as native from 'gyre:native/messaging';
import { AbortController, type AbortSignal, isAbortSignal } from 'gyre:web/abort';

/** Only lends its trait, since signals take part one by one and not as a class. */
const marked = { name: 'AbortSignal', prototype: {} as AbortSignal };

function ignore(): void {}

transferable(marked, 'gyre:internal/messaging/abort', {
  obstacle: () => undefined,
  pack(signal) {
    if (signal.aborted) return { reason: signal.reason };
    const [near, port] = native.makeChannel();
    const handle = new PortHandle(near, {
      onMessage: ignore,
      onMessageError: ignore,
      onClose: ignore,
    });
    signal.addEventListener('abort', () => {
      try {
        handle.post(signal.reason, undefined);
      } catch (uncloneable) {
        handle.post(uncloneable, undefined);
      }
      handle.close();
    });
    return { port };
  },
  unpack({ port, reason }) {
    const controller = transferableAbortController();
    const abort = (why: unknown): void => controller.abort(why);
    if (port === undefined) abort(reason);
    else new PortHandle(port, { onMessage: abort, onMessageError: abort, onClose: ignore }).start();
    return controller.signal;
  },
});

export function transferableAbortSignal(signal: unknown): AbortSignal {
  if (!isAbortSignal(signal)) throw errors.ERR_INVALID_ARG_TYPE('signal', 'AbortSignal', signal);
  return Object.defineProperty(signal, trait, { value: Reflect.get(marked.prototype, trait) });
}

export function transferableAbortController(): AbortController {
  const controller = new AbortController();
  transferableAbortSignal(controller.signal);
  return controller;
}

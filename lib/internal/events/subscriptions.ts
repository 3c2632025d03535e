// A set of listeners, on emitters or event targets, that are removed together.
import { errors } from 'gyre:internal/errors';
import { onAbort } from 'gyre:internal/events/abort-listener';
import type { EventName, Listener } from 'gyre:internal/events/emitter';
import type { AbortSignal } from 'gyre:web/abort';

type Subscribe = (name: EventName, listener: Listener) => unknown;

/** Known by shape, since packages bring emitters of their own. */
export interface EventSource {
  on?: Subscribe;
  removeListener?: Subscribe;
  addEventListener?: Subscribe;
  removeEventListener?: Subscribe;
}

export class Subscriptions {
  #undo: (() => unknown)[] = [];

  add(source: EventSource, name: EventName, listener: Listener): void {
    if (typeof source?.on === 'function') {
      source.on(name, listener);
      this.#undo.push(() => source.removeListener?.(name, listener));
    } else if (typeof source?.addEventListener === 'function') {
      source.addEventListener(name, listener);
      this.#undo.push(() => source.removeEventListener?.(name, listener));
    } else {
      throw errors.ERR_INVALID_ARG_TYPE('emitter', 'EventEmitter', source);
    }
  }

  addAbort(signal: AbortSignal, listener: () => void): void {
    this.#undo.push(onAbort(signal, listener));
  }

  clear(): void {
    for (const undo of this.#undo.splice(0)) undo();
  }
}

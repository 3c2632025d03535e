// The global object as an event target.
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import type { Event } from 'gyre:web/event';
import { defineEventHandler, EventTarget } from 'gyre:web/event-target';
import { defineInterface } from 'gyre:web/idl';

const events = lazy(() => import('gyre:browser/error-events'));

export class Window extends EventTarget {
  constructor() {
    super();
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }
}
defineInterface(Window);

export const window = globalThis as unknown as Window;

const HANDLED_EVENTS = `message messageerror unhandledrejection rejectionhandled
  click dblclick contextmenu mousedown mousemove mouseup pointerdown pointermove pointerup wheel
  keydown keypress keyup input change scroll resize focus blur`.split(/\s+/);

/** Unlike other handlers, `onerror` is given the event's parts, and cancels it by returning true. */
function defineOnError(): void {
  let handler: unknown = null;
  function relay(event: Event): void {
    const isError = event instanceof events().ErrorEvent;
    const parts = isError
      ? [event.message, event.filename, event.lineno, event.colno, event.error]
      : [event];
    if (Reflect.apply(handler as () => unknown, window, parts) === isError) event.preventDefault();
  }
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  Object.defineProperty(window, 'onerror', {
    enumerable: true,
    configurable: true,
    get: () => handler,
    set(value: unknown) {
      handler = typeof value === 'function' ? value : null;
      (handler === null ? removeEventListener : addEventListener).call(window, 'error', relay);
    },
  });
}

export function becomeWindow(): void {
  Reflect.deleteProperty(window, Symbol.toStringTag);
  Object.setPrototypeOf(window, Window.prototype);
  for (const type of HANDLED_EVENTS) defineEventHandler(window, type);
  defineOnError();
}

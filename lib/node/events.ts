// node:events
import * as check from 'gyre:internal/check';
import { addAbortListener } from 'gyre:internal/events/abort-listener';
import {
  getEventListeners,
  getMaxListeners,
  listenerCount,
  setDefaultMaxListeners,
  setMaxListeners,
} from 'gyre:internal/events/either';
import {
  captureRejectionSymbol,
  defaults,
  EventEmitter,
  errorMonitor,
} from 'gyre:internal/events/emitter';
import { on, once } from 'gyre:internal/events/waiting';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const asyncResource = lazy(() => import('gyre:internal/events/async-resource'));

const events = Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  getEventListeners,
  getMaxListeners,
  setMaxListeners,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
});

Object.defineProperties(events, {
  captureRejections: {
    enumerable: true,
    get: () => defaults.captureRejections,
    set(value: unknown) {
      defaults.captureRejections = check.boolean('EventEmitter.captureRejections', value);
    },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaults.maxListeners,
    set: setDefaultMaxListeners,
  },
});
defineLazy(events, 'EventEmitterAsyncResource', () => asyncResource().EventEmitterAsyncResource);

export default events;

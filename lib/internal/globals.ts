// The global object's properties. Most load their module when first read.
import { defineLazy, lazy, onStart } from 'gyre:internal/lazy';
import { queueMicrotask } from 'gyre:internal/ticks';
import { clearImmediate, setImmediate } from 'gyre:internal/timers/immediate';
import { clearInterval, clearTimeout, setInterval, setTimeout } from 'gyre:internal/timers/timeout';
import { URL, URLPattern, URLSearchParams } from 'gyre:web/url';

/** As in browsers and Node, classes are hidden from enumeration and most functions are not. */
export function expose<Module>(
  module: () => Module,
  hidden: (keyof Module)[],
  enumerable: (keyof Module)[] = [],
): void {
  for (const name of hidden) defineLazy(globalThis, name, () => module()[name], false);
  for (const name of enumerable) defineLazy(globalThis, name, () => module()[name], true);
}

Object.defineProperty(globalThis, Symbol.toStringTag, { value: 'global', configurable: true });
Object.assign(globalThis, {
  global: globalThis,
  clearImmediate,
  setImmediate,
  clearInterval,
  clearTimeout,
  setInterval,
  setTimeout,
  queueMicrotask,
});

expose(
  lazy(() => import('gyre:internal/process/process')),
  ['process'],
);
expose(
  lazy(() => import('gyre:internal/console/global')),
  ['console'],
);
expose(
  lazy(() => import('gyre:internal/buffer/buffer')),
  ['Buffer'],
);
expose(
  lazy(() => import('gyre:web/abort')),
  ['AbortController', 'AbortSignal'],
);
expose(
  lazy(() => import('gyre:web/dom-exception')),
  ['DOMException', 'QuotaExceededError'],
);
expose(
  lazy(() => import('gyre:web/event')),
  ['Event', 'CustomEvent'],
);
expose(
  lazy(() => import('gyre:web/event-target')),
  ['EventTarget'],
);
for (const [name, value] of Object.entries({ URL, URLSearchParams, URLPattern })) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
expose(
  lazy(() => import('gyre:web/encoding')),
  ['TextEncoder', 'TextDecoder'],
);
expose(
  lazy(() => import('gyre:web/crypto/crypto')),
  ['Crypto'],
  ['crypto'],
);
expose(
  lazy(() => import('gyre:web/crypto/key')),
  ['CryptoKey'],
);
expose(
  lazy(() => import('gyre:web/crypto/subtle')),
  ['SubtleCrypto'],
);
expose(
  lazy(() => import('gyre:web/blob')),
  ['Blob', 'File'],
);
expose(
  lazy(() => import('gyre:web/navigator')),
  ['Navigator'],
  ['navigator'],
);
expose(
  lazy(() => import('gyre:internal/buffer/base64')),
  [],
  ['atob', 'btoa'],
);
expose(
  lazy(() => import('gyre:internal/perf/performance')),
  ['Performance'],
  ['performance'],
);
expose(
  lazy(() => import('gyre:internal/perf/entries')),
  ['PerformanceEntry', 'PerformanceMark', 'PerformanceMeasure'],
);
expose(
  lazy(() => import('gyre:internal/perf/observer')),
  ['PerformanceObserver', 'PerformanceObserverEntryList'],
);
expose(
  lazy(() => import('gyre:internal/perf/resource-timing')),
  ['PerformanceResourceTiming'],
);
expose(
  lazy(() => import('gyre:web/streams/standard')),
  [
    'ByteLengthQueuingStrategy',
    'CountQueuingStrategy',
    'ReadableByteStreamController',
    'ReadableStream',
    'ReadableStreamBYOBReader',
    'ReadableStreamBYOBRequest',
    'ReadableStreamDefaultController',
    'ReadableStreamDefaultReader',
    'TransformStream',
    'TransformStreamDefaultController',
    'WritableStream',
    'WritableStreamDefaultController',
    'WritableStreamDefaultWriter',
  ],
);
expose(
  lazy(() => import('gyre:web/streams/text')),
  ['TextDecoderStream', 'TextEncoderStream'],
);
expose(
  lazy(() => import('gyre:web/streams/compression')),
  ['CompressionStream', 'DecompressionStream'],
);
expose(
  lazy(() => import('gyre:internal/messaging/port')),
  ['MessageChannel', 'MessagePort'],
);
expose(
  lazy(() => import('gyre:internal/messaging/broadcast')),
  ['BroadcastChannel'],
);
expose(
  lazy(() => import('gyre:web/message-event')),
  ['MessageEvent'],
);

const cloning = lazy(() => import('gyre:internal/clone/clone'));
const fetching = lazy(() => import('gyre:web/fetch'));
expose(fetching, ['ErrorEvent', 'EventSource', 'FormData', 'Headers', 'Request', 'Response']);
expose(
  lazy(() => import('gyre:web/websocket')),
  ['CloseEvent', 'WebSocket'],
);
Object.assign(globalThis, {
  // Packages test for it far more often than they call it.
  fetch(input: string, init: object | undefined = undefined): Promise<unknown> {
    return fetching().fetch(input, init);
  },
  structuredClone(...args: [value: unknown, options?: unknown]): unknown {
    return cloning().structuredClone(...args);
  },
});

const wasm = lazy(() => import('gyre:web/wasm-streaming'));
const streaming = {
  compileStreaming(source: unknown, ...[options]: unknown[]): Promise<object> {
    return wasm().compile(source, options);
  },
  instantiateStreaming(source: unknown, ...[imports, options]: unknown[]): Promise<object> {
    return wasm().instantiate(source, imports, options);
  },
};
// V8 leaves it out under --jitless.
onStart(() => Object.assign(Reflect.get(globalThis, 'WebAssembly') ?? {}, streaming));

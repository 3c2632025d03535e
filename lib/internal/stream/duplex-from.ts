// Duplex.from(): a Duplex from nearly anything that can be read or written.
import { AbortError, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { Bridge } from 'gyre:internal/stream/bridge';
import { Duplex } from 'gyre:internal/stream/duplex';
import { finished } from 'gyre:internal/stream/finished';
import { feedFromIterable } from 'gyre:internal/stream/from';
import {
  type AnyStream,
  has,
  hasReadingSide,
  hasWritingSide,
  isIterable,
  isNodeStream,
  isReadable,
  isWebReadable,
  isWebWritable,
  isWritable,
} from 'gyre:internal/stream/probe';
import { Readable } from 'gyre:internal/stream/readable';
import type { Done } from 'gyre:internal/stream/side';
import { Writable } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import { AbortController } from 'gyre:web/abort';

const blobs = lazy(() => import('gyre:web/blob'));

const ACCEPTED = [
  ...['Blob', 'ReadableStream', 'WritableStream', 'Stream', 'Iterable', 'AsyncIterable'],
  ...['Function', '{ readable, writable } pair', 'Promise'],
];

function fromEnds(writable: unknown, readable: unknown): Duplex {
  const sink = isWritable(writable) === false ? undefined : (writable as AnyStream | undefined);
  const modern =
    !readable || has(readable, 'read') ? readable : Readable.wrap(readable as AnyStream);
  const source = isReadable(modern) === false ? undefined : (modern as AnyStream | undefined);
  const bridge = new Bridge(sink, source, [sink, source]);
  if (sink) bridge.finishWith(sink);
  let open = 0;
  for (const end of [sink, source]) {
    if (end === undefined) continue;
    open++;
    finished(end, { readable: end === source, writable: end === sink }, (error) => {
      if (error) for (const other of [sink, source]) other?.destroy?.(error);
      if (--open === 0 || error) bridge.innerDone(error);
    });
  }
  if (open === 0) bridge.innerDone(undefined);
  return bridge;
}

/** Turns writes into an async iterable. A write is answered when its chunk is asked for. */
class Inlet {
  readonly #controller = new AbortController();
  #offer = Promise.withResolvers<{ chunk?: unknown; last: boolean; done?: Done }>();

  get signal() {
    return this.#controller.signal;
  }

  put(chunk: unknown, done: Done): void {
    this.#offer.resolve({ chunk, last: false, done });
  }

  close(done: Done): void {
    this.#offer.resolve({ last: true, done });
  }

  abort(): void {
    this.#controller.abort();
    this.#offer.resolve({ last: false });
  }

  async *chunks(): AsyncGenerator<unknown> {
    for (;;) {
      const { chunk, last, done } = await this.#offer.promise;
      this.#offer = Promise.withResolvers();
      if (done) nextTick(done);
      if (last) return;
      if (this.signal.aborted) throw new AbortError(undefined, { cause: this.signal.reason });
      yield chunk;
    }
  }
}

function fromFunction(body: (source: unknown, options: object) => unknown, name: string): Duplex {
  const inlet = new Inlet();
  const result = body(inlet.chunks(), { signal: inlet.signal });
  if (isNodeStream(result)) return toDuplex(result, name);
  const produces = isIterable(result);
  if (!produces && !has(result, 'then')) {
    throw errors.ERR_INVALID_RETURN_VALUE('Iterable, AsyncIterable or AsyncFunction', name, result);
  }
  const duplex = new Duplex({
    objectMode: true,
    highWaterMark: produces ? 1 : undefined,
    readable: produces,
    write: (chunk, _encoding, done) => inlet.put(chunk, done),
    final: (done) => inlet.close(done),
    destroy(error, done) {
      inlet.abort();
      done(error);
    },
  });
  if (produces) return feedFromIterable(duplex, result);

  const consumed = Promise.resolve(result).then((value) => {
    if (value === undefined || value === null) return;
    throw errors.ERR_INVALID_RETURN_VALUE('nully', 'body', value);
  });
  consumed.then(
    // A consumer that leaves early will never ask for the next chunk.
    () => duplex._writableState.finalCalled || duplex.destroy(new AbortError()),
    (error) => duplex.destroy(error),
  );
  duplex._final = (done) => {
    inlet.close(() => {});
    consumed.then(
      () => nextTick(done),
      (error) => nextTick(done, error),
    );
  };
  return duplex;
}

function fromPromise(promise: PromiseLike<unknown>): Duplex {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  promise.then(
    (value) => {
      if (value !== undefined && value !== null) duplex.push(value);
      duplex.push(null);
    },
    (error) => duplex.destroy(error || new AbortError()),
  );
  return duplex;
}

/** `name` is what an error calls the argument. */
export function toDuplex(body: unknown, name: string): Duplex {
  if (isNodeStream(body)) {
    if (body._readableState && has(body, 'pipe', 'on', 'write')) return body as unknown as Duplex;
    if (hasReadingSide(body)) return fromEnds(undefined, body);
    return fromEnds(hasWritingSide(body) ? body : undefined, undefined);
  }
  if (isWebReadable(body)) return fromEnds(undefined, Readable.fromWeb(body));
  if (isWebWritable(body)) return fromEnds(Writable.fromWeb(body), undefined);
  if (typeof body === 'function') return fromFunction(body as () => unknown, name);
  if (isIterable(body)) {
    const whole = typeof body === 'string' || ArrayBuffer.isView(body);
    const duplex = new Duplex({ objectMode: true, highWaterMark: 1, writable: false });
    return feedFromIterable(duplex, whole ? [body] : body);
  }
  const { readable, writable } = Object(body) as { readable?: unknown; writable?: unknown };
  if (isWebReadable(readable) && isWebWritable(writable)) return Duplex.fromWeb(body);
  if (typeof readable === 'object' || typeof writable === 'object') {
    const sink = !writable || hasWritingSide(writable) ? writable : toDuplex(writable, name);
    const source = !readable || hasReadingSide(readable) ? readable : toDuplex(readable, name);
    return fromEnds(sink || undefined, source || undefined);
  }
  if (has(body, 'then')) return fromPromise(body as PromiseLike<unknown>);
  const { isBlob } = blobs();
  if (isBlob(body)) return fromPromise(body.arrayBuffer());
  throw errors.ERR_INVALID_ARG_TYPE(name, ACCEPTED, body);
}

// Readables whose chunks come from an iterable, or from a stream older than Readable.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import type { EventEmitter } from 'gyre:internal/events/emitter';
import { destroyAny } from 'gyre:internal/stream/abort';
import { bothErrors, streamErrors } from 'gyre:internal/stream/errors';
import { fail } from 'gyre:internal/stream/lifecycle';
import { type AnyStream, has } from 'gyre:internal/stream/probe';
import { Readable, type ReadableOptions } from 'gyre:internal/stream/readable';
import { nextTick } from 'gyre:internal/ticks';

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

function iteratorOf(source: unknown): AnyIterator {
  if (has(source, Symbol.asyncIterator)) {
    return (source as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  }
  if (has(source, Symbol.iterator)) return (source as Iterable<unknown>)[Symbol.iterator]();
  throw errors.ERR_INVALID_ARG_TYPE('iterable', ['Iterable'], source);
}

async function closeIterator(iterator: AnyIterator, error: unknown): Promise<void> {
  if (error !== undefined && error !== null && typeof iterator.throw === 'function') {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

const isThenable = (value: unknown): boolean =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';

/** Gives a stream the _read() and _destroy() that draw on an iterable. */
export function feedFromIterable<T extends Readable>(stream: T, source: unknown): T {
  const iterator = iteratorOf(source);
  const isAsync = has(source, Symbol.asyncIterator);
  let drawing = false;

  /** Whether to go on. */
  function offer(value: unknown): boolean {
    if (value === null) throw streamErrors.ERR_STREAM_NULL_VALUES();
    drawing = stream.push(value);
    return drawing;
  }

  // Separate from the loop below, so that plain values cost no promise.
  async function drawSlowly(first?: unknown): Promise<void> {
    try {
      if (first !== undefined && !offer(await first)) return;
      for (;;) {
        const { value, done } = isAsync
          ? await iterator.next()
          : (iterator as Iterator<unknown>).next();
        if (done) return void stream.push(null);
        if (!offer(!isAsync && isThenable(value) ? await value : value)) return;
      }
    } catch (error) {
      stream.destroy(error);
    }
  }

  function drawAtOnce(): void {
    try {
      for (;;) {
        const { value, done } = (iterator as Iterator<unknown>).next();
        if (done) return void stream.push(null);
        if (isThenable(value)) return void drawSlowly(value);
        if (!offer(value)) return;
      }
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => {
    if (drawing) return;
    drawing = true;
    if (isAsync) drawSlowly();
    else drawAtOnce();
  };
  const ownDestroy = stream._destroy;
  stream._destroy = (cause, done) => {
    ownDestroy.call(stream, cause, (failure) => {
      const error = failure || cause;
      closeIterator(iterator, error).then(
        () => nextTick(done, error),
        (closing) => nextTick(done, closing === error ? error : bothErrors(error, closing)),
      );
    });
  };
  return stream;
}

export function fromIterable(source: unknown, options?: ReadableOptions): Readable {
  if (typeof source !== 'string' && !(source instanceof Buffer)) {
    return feedFromIterable(
      new Readable({ objectMode: true, highWaterMark: 1, ...options }),
      source,
    );
  }
  // Iterating over these would give one character or byte at a time.
  const whole = new Readable({ objectMode: true, ...options });
  whole._read = () => {
    whole.push(source);
    whole.push(null);
  };
  return whole;
}

export function feedFromOldStream(stream: Readable, source: EventEmitter): void {
  const old = source as AnyStream;
  let paused = false;
  old.on('data', (chunk: unknown) => {
    if (stream.push(chunk) || !has(old, 'pause')) return;
    paused = true;
    old.pause();
  });
  old.on('end', () => stream.push(null));
  old.on('error', (error: unknown) => fail(stream, error));
  for (const name of ['close', 'destroy']) old.on(name, () => stream.destroy());
  stream._read = () => {
    if (!paused || !has(old, 'resume')) return;
    paused = false;
    old.resume();
  };
  for (const [name, member] of Object.entries(old)) {
    if (typeof member !== 'function' || Reflect.get(stream, name) !== undefined) continue;
    Reflect.set(stream, name, member.bind(old));
  }
}

export function fromOldStream(source: EventEmitter, options?: ReadableOptions): Readable {
  const old = source as AnyStream;
  const stream = new Readable({
    objectMode: Boolean(old.readableObjectMode ?? old.objectMode ?? true),
    ...options,
    destroy(error, done) {
      destroyAny(old, error);
      done(error);
    },
  });
  return stream.wrap(old);
}

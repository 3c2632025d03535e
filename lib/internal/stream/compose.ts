// compose(): a pipeline that is itself a stream, written at its head and read at its tail.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { addAbortSignal } from 'gyre:internal/stream/abort';
import { Bridge } from 'gyre:internal/stream/bridge';
import type { Duplex } from 'gyre:internal/stream/duplex';
import { toDuplex } from 'gyre:internal/stream/duplex-from';
import { runPipeline } from 'gyre:internal/stream/pipeline';
import {
  type AnyStream,
  isNodeStream,
  isReadable,
  isWebReadable,
  isWebStream,
  isWebTransform,
  isWebWritable,
  isWritable,
} from 'gyre:internal/stream/probe';
import { Readable, type ReadableOptions } from 'gyre:internal/stream/readable';
import { Writable } from 'gyre:internal/stream/writable';

const inputOf = (stage: unknown): unknown => (isWebTransform(stage) ? stage.writable : stage);
const outputOf = (stage: unknown): unknown => (isWebTransform(stage) ? stage.readable : stage);

function asSink(stage: unknown): AnyStream | undefined {
  const input = inputOf(stage);
  if (!isWritable(input)) return undefined;
  return (isWebWritable(input) ? Writable.fromWeb(input) : input) as AnyStream;
}

function asSource(stage: unknown): AnyStream | undefined {
  const output = outputOf(stage);
  if (!isReadable(output)) return undefined;
  return (isWebReadable(output) ? Readable.fromWeb(output) : output) as AnyStream;
}

export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw errors.ERR_MISSING_ARGS('streams');
  if (given.length === 1) return toDuplex(given[0], 'body');
  const last = given.length - 1;
  const stages = given.map((original, index) => {
    const atEdge = index === 0 || index === last;
    const stage = atEdge && typeof original === 'function' ? toDuplex(original, 'body') : original;
    if (!isNodeStream(stage) && !isWebStream(stage)) return stage;
    const name = `streams[${index}]`;
    if (index < last && !isReadable(outputOf(stage)) && !isWebReadable(outputOf(stage))) {
      throw errors.ERR_INVALID_ARG_VALUE(name, original, 'must be readable');
    }
    if (index > 0 && !isWritable(inputOf(stage)) && !isWebWritable(inputOf(stage))) {
      throw errors.ERR_INVALID_ARG_VALUE(name, original, 'must be writable');
    }
    return stage;
  });

  const tail = runPipeline(stages, (error) => bridge.innerDone(error));
  const [sink, source] = [asSink(stages[0]), asSource(tail)];
  const inner = [isNodeStream(tail) ? tail : source, sink].filter(isNodeStream);
  const bridge = new Bridge(sink, source, inner);
  // The ends that were adapted from web streams are outside the pipeline, which hears the rest.
  for (const end of inner) {
    if (end !== tail && end !== stages[0])
      end.on('error', (error: unknown) => bridge.destroy(error));
  }
  if (sink) bridge.finishWith(inputOf(tail));
  return bridge;
}

/** Readable's compose(). */
export function composeAfter(
  source: Readable,
  next: unknown,
  options: Pick<ReadableOptions, 'signal'> | undefined,
): Duplex {
  const signal = check.signal(
    'options.signal',
    check.object('options', options ?? {}).signal ?? undefined,
  );
  if (isNodeStream(next) && !isWritable(next)) {
    throw errors.ERR_INVALID_ARG_VALUE('stream', next, 'must be writable');
  }
  const composed = compose(source, next);
  return signal ? addAbortSignal(signal, composed) : composed;
}

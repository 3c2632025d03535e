// Copying an iterable into a stream, no faster than the stream will take it.
import { bothErrors } from 'gyre:internal/stream/errors';
import { finished } from 'gyre:internal/stream/finished';
import type { AnyStream } from 'gyre:internal/stream/probe';
import type { Done } from 'gyre:internal/stream/side';
import type { WritableStream } from 'gyre:web/streams/standard';

export async function pumpToNode(
  source: AsyncIterable<unknown>,
  target: AnyStream,
  ends: boolean,
  done: Done,
): Promise<void> {
  let failure: unknown;
  let waiter: PromiseWithResolvers<void> | undefined;
  function wake(error?: unknown): void {
    failure ||= error;
    if (failure) waiter?.reject(failure);
    else waiter?.resolve();
    waiter = undefined;
  }
  function progress(): Promise<void> {
    if (failure) throw failure;
    waiter = Promise.withResolvers();
    return waiter.promise;
  }

  target.on('drain', wake);
  const cancel = finished(target, { readable: false }, wake);
  try {
    if (target.writableNeedDrain) await progress();
    for await (const chunk of source) if (!target.write(chunk)) await progress();
    if (ends) {
      target.end();
      await progress();
    }
    done();
  } catch (error) {
    done(bothErrors(failure, error));
  } finally {
    cancel();
    target.removeListener('drain', wake);
  }
}

export async function pumpToWeb(
  source: AsyncIterable<unknown>,
  target: WritableStream,
  ends: boolean,
  done: Done,
): Promise<void> {
  let writer: ReturnType<WritableStream['getWriter']> | undefined;
  try {
    writer = target.getWriter();
    for await (const chunk of source) {
      await writer.ready;
      // A failure comes back through `ready` or close().
      writer.write(chunk).catch(() => {});
    }
    await writer.ready;
    if (ends) await writer.close();
    done();
  } catch (error) {
    done((await writer?.abort(error).catch((failure: unknown) => failure)) ?? error);
  }
}

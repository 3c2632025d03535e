// fsPromises.watch: a watcher's events as an async iterator.
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';
import * as given from 'gyre:internal/fs/given';
import { FSWatcher, WatchPlan } from 'gyre:internal/fs/watch';
import { emitWarning } from 'gyre:internal/process/warning';

const watchErrors = defineErrors({
  ERR_FS_WATCH_QUEUE_OVERFLOW: [
    Error,
    (limit: number) => `fs.watch() queued more than ${limit} events`,
  ],
});

export async function* watch(filename: unknown, options: unknown): AsyncGenerator<object, void> {
  const all = given.options(given.settings(options));
  const plan = new WatchPlan(filename, all);
  const maxQueue = check.integer('options.maxQueue', all.maxQueue ?? 2048);
  const overflow = check.oneOf('options.overflow', all.overflow ?? 'ignore', [
    'ignore',
    'error',
    'throw',
  ]);
  const signal = given.signalOf(all);
  given.refuseIfAborted(signal);

  const events: object[] = [];
  let failure: Error | undefined;
  let resume: (() => void) | undefined;
  const wake = (): void => resume?.();
  function fail(error: Error): void {
    failure ??= error;
    wake();
  }

  const watcher = new FSWatcher(plan).on('error', fail);
  watcher.on('change', (eventType: string, name: unknown) => {
    if (events.length < maxQueue) events.push({ __proto__: null, eventType, filename: name });
    else if (overflow === 'ignore') emitWarning('fs.watch maxQueue exceeded');
    else fail(watchErrors.ERR_FS_WATCH_QUEUE_OVERFLOW(maxQueue));
    wake();
  });
  signal?.addEventListener('abort', wake);
  try {
    for (;;) {
      given.refuseIfAborted(signal);
      if (failure !== undefined) throw failure;
      const event = events.shift();
      if (event !== undefined) {
        yield event;
      } else {
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
    }
  } finally {
    signal?.removeEventListener('abort', wake);
    watcher.close();
  }
}

// scheduler.postTask() and scheduler.yield().
import { call } from 'gyre:browser/callbacks';
import { Rank, Task } from 'gyre:browser/loop';
import { findSource, type Priority, SchedulingState, toPriority } from 'gyre:browser/priority';
import * as check from 'gyre:internal/check';
import { currentContext } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { INTERNAL, requireInternal } from 'gyre:internal/perf/interface';
import { now } from 'gyre:native/timers';
import { type AbortSignal, isAbortSignal } from 'gyre:web/abort';
import { resistsStop } from 'gyre:web/event-target';
import { defineInterface, toDictionary } from 'gyre:web/idl';

interface PostOptions {
  delay?: number;
  priority?: Priority;
  signal?: AbortSignal;
}

const DEFAULT_STATE = new SchedulingState('user-visible', undefined);

function resume(): void {}

/** Without a callback it is a continuation, which goes ahead of the tasks of its priority. */
function post(state: SchedulingState, callback?: () => unknown, delay = 0): Promise<unknown> {
  const { source, signal } = state;
  if (signal?.aborted) return Promise.reject(signal.reason);
  const { promise, resolve, reject } = Promise.withResolvers();
  const rank = (): number => Rank[source.priority] - (callback === undefined ? 1 : 0);
  const follow = (): void => task.setRank(rank());

  function release(): void {
    source.followers.delete(follow);
    signal?.removeEventListener('abort', abort);
  }
  function abort(): void {
    // The program may dispatch an event of that name itself.
    if (!signal?.aborted) return;
    reject(signal.reason);
    release();
    task.finish();
  }
  function settle(): void {
    try {
      resolve(callback?.());
    } catch (error) {
      reject(error);
    }
    release();
  }
  function steps(): void {
    call(task, callback ?? resume, undefined, [], settle);
    task.finish();
  }

  const task = new Task(callback === undefined ? 'Continuation' : 'PostedTask', steps, rank());
  task.asyncContext = state;
  task.announce();
  source.followers.add(follow);
  signal?.addEventListener('abort', abort, { [resistsStop]: true });
  if (delay > 0) task.queueAt(now() + delay);
  else task.queue();
  return promise;
}

function toDelay(value: unknown): number {
  const delay = Math.trunc(+(value as number));
  if (delay >= 0 && delay <= Number.MAX_SAFE_INTEGER) return delay;
  throw errors.ERR_INVALID_ARG_VALUE('options.delay', value, 'must be finite and not negative');
}

export class Scheduler {
  constructor(key: symbol) {
    requireInternal(key);
  }

  postTask(
    callback: () => unknown,
    options: PostOptions | undefined = undefined,
  ): Promise<unknown> {
    try {
      check.func('callback', callback);
      const { delay = 0, priority, signal } = toDictionary('options', options);
      if (signal !== undefined && !isAbortSignal(signal)) {
        throw errors.ERR_INVALID_ARG_TYPE('options.signal', 'AbortSignal', signal);
      }
      const fixed = priority === undefined ? undefined : toPriority('options.priority', priority);
      const source = fixed ?? findSource(signal) ?? 'user-visible';
      return post(new SchedulingState(source, signal), callback, toDelay(delay));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  yield(): Promise<unknown> {
    const inherited = currentContext();
    return post(inherited instanceof SchedulingState ? inherited : DEFAULT_STATE);
  }
}
defineInterface(Scheduler);

export const scheduler = new Scheduler(INTERNAL);

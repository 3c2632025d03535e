// The JavaScript side of a native worker, and the errands that it runs for its parent.
import { created, currentContext, destroyed } from 'gyre:internal/context';
import type { OwnFlags } from 'gyre:internal/worker/options';
import { type Limits, workerErrors } from 'gyre:internal/worker/protocol';
import * as native from 'gyre:native/worker';

type NativeWorker = ReturnType<typeof native.makeWorker>;
export type Exit = (status: number, failure: Error | undefined) => void;

export class WorkerHandle {
  asyncContext = currentContext();
  readonly native: NativeWorker;
  running = true;
  #referenced: boolean | undefined = true;
  readonly #errands = new Map<number, PromiseWithResolvers<unknown>>();
  #lastErrand = 0;
  readonly #exit: Exit;

  constructor(name: string, limits: Limits, flags: OwnFlags, exit: Exit) {
    this.#exit = exit;
    // Native code calls these on their owner. A closure would keep the worker for ever.
    const events = { onAnswer: this.#onAnswer, onExit: this.#onExit };
    this.native = native.makeWorker(this, { name, limits, flags, ...events });
    created(this, 'WORKER');
  }

  #onAnswer(id: number, error: unknown, value: unknown): void {
    if (error === null) this.#errands.get(id)?.resolve(value);
    else this.#errands.get(id)?.reject(error);
    this.#errands.delete(id);
  }

  #onExit(status: number, failure: Error | undefined): void {
    this.running = false;
    for (const { reject } of this.#errands.values()) reject(workerErrors.ERR_WORKER_NOT_RUNNING());
    try {
      this.#exit(status, failure);
    } finally {
      this.#referenced = undefined;
      destroyed(this);
    }
  }

  reference(referenced: boolean): void {
    if (!this.running) return;
    this.#referenced = referenced;
    native.reference(this.native, referenced);
  }

  hasRef(): boolean | undefined {
    return this.#referenced;
  }

  /** `errand` is one of the native `ask…` functions. The worker answers even while it computes. */
  ask<Result, Args extends unknown[]>(
    errand: (worker: NativeWorker, id: number, ...args: Args) => void,
    ...args: Args
  ): Promise<Result> {
    if (!this.running) return Promise.reject(workerErrors.ERR_WORKER_NOT_RUNNING());
    const answer = Promise.withResolvers<unknown>();
    this.#errands.set(++this.#lastErrand, answer);
    errand(this.native, this.#lastErrand, ...args);
    return answer.promise as Promise<Result>;
  }
}

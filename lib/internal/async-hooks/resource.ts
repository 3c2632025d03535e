// AsyncResource: a program's own source of callbacks, such as a pool or a queue.
import {
  destroyResource,
  destroyWhenCollected,
  enterResource,
  hooks,
  type Ids,
  leaveResource,
  newIds,
  tell,
} from 'gyre:internal/async-hooks/execution';
import * as check from 'gyre:internal/check';
import { currentContext, setContext } from 'gyre:internal/context';
import { defineErrors } from 'gyre:internal/errors';

const errors = defineErrors({
  ERR_ASYNC_TYPE: [TypeError, (type: string) => `Invalid name for async "type": ${type}`],
  ERR_INVALID_ASYNC_ID: [RangeError, (id: unknown) => `Invalid triggerAsyncId value: ${id}`],
});

export interface ResourceOptions {
  triggerAsyncId?: number;
  requireManualDestroy?: boolean;
}

export class AsyncResource {
  readonly #context = currentContext();
  readonly #ids: Ids;

  constructor(type: string, options?: ResourceOptions | number) {
    check.string('type', type);
    const isNumber = typeof options === 'number';
    const trigger = isNumber ? options : options?.triggerAsyncId;
    if (trigger !== undefined && !(Number.isSafeInteger(trigger) && trigger >= -1)) {
      throw errors.ERR_INVALID_ASYNC_ID(trigger);
    }
    this.#ids = newIds(trigger);
    if (hooks.enabled.length === 0) return;
    if (type === '') throw errors.ERR_ASYNC_TYPE(type);
    tell('init', this.#ids.id, type, this.#ids.trigger, this);
    if (isNumber || !options?.requireManualDestroy) destroyWhenCollected(this, this.#ids);
  }

  static bind<F extends check.AnyFunction>(fn: F, type?: string, receiver?: unknown): F {
    check.func('fn', fn);
    return new AsyncResource(type || fn.name || 'bound-anonymous-fn').bind(fn, receiver);
  }

  runInAsyncScope<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    receiver?: unknown,
    ...args: Args
  ): Result {
    const outer = currentContext();
    setContext(this.#context);
    enterResource(this, this.#ids);
    try {
      return Reflect.apply(fn, receiver, args);
    } finally {
      leaveResource(this);
      setContext(outer);
    }
  }

  bind<F extends check.AnyFunction>(fn: F, receiver?: unknown): F {
    check.func('fn', fn);
    const resource = this;
    function bound(this: unknown, ...args: never[]): unknown {
      return resource.runInAsyncScope(fn, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, 'length', { value: fn.length }) as F;
  }

  emitDestroy(): this {
    destroyResource(this.#ids);
    return this;
  }

  asyncId(): number {
    return this.#ids.id;
  }

  triggerAsyncId(): number {
    return this.#ids.trigger;
  }
}

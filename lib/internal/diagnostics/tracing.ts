// Groups of channels that together describe one operation, from its start to its result.
import * as check from 'gyre:internal/check';
import { Channel, channel, type Subscriber } from 'gyre:internal/diagnostics/channel';
import { errors } from 'gyre:internal/errors';
import { emitWarning } from 'gyre:internal/process/warning';

const BOUNDS = ['start', 'end'] as const;
const STAGES = [...BOUNDS, 'asyncStart', 'asyncEnd', 'error'] as const;

type Stage = (typeof STAGES)[number];
type Handlers = Partial<Record<Stage, Subscriber>>;
export type Source = string | Partial<Record<Stage, Channel>>;
type Open = (name: string) => Channel;
type Trace = object & { result?: unknown; error?: unknown };

function channelFor(stage: Stage, source: Source, open: Open, type: string): Channel {
  if (typeof source === 'string') return open(`tracing:${source}:${stage}`);
  if (typeof source !== 'object' || source === null) {
    throw errors.ERR_INVALID_ARG_TYPE('nameOrChannels', ['string', 'object', type], source);
  }
  const given = source[stage];
  if (Object.prototype.isPrototypeOf.call(Channel.prototype, given as object))
    return given as Channel;
  // A missing channel gets the language's own complaint, as it does in Node.
  Object.getPrototypeOf(given);
  throw errors.ERR_INVALID_ARG_TYPE(`nameOrChannels.${stage}`, ['Channel'], given);
}

class Group {
  declare readonly start: Channel;
  declare readonly end: Channel;
  readonly #members: (readonly [Stage, Channel])[];

  constructor(stages: readonly Stage[], source: Source, open: Open) {
    this.#members = stages.map((stage) => [
      stage,
      channelFor(stage, source, open, new.target.name),
    ]);
    for (const [stage, value] of this.#members) Object.defineProperty(this, stage, { value });
  }

  subscribe(handlers: Handlers): void {
    for (const [stage, member] of this.#members) {
      if (handlers[stage]) member.subscribe(handlers[stage]);
    }
  }

  /** True if every one of them was subscribed. */
  unsubscribe(handlers: Handlers): boolean {
    return this.#members
      .map(([stage, member]) => !handlers[stage] || member.unsubscribe(handlers[stage]))
      .every(Boolean);
  }
}

export class BoundedChannel extends Group {
  constructor(source: Source, open: Open = channel) {
    super(BOUNDS, source, open);
  }

  get hasSubscribers(): boolean {
    return this.start.hasSubscribers || this.end.hasSubscribers;
  }

  run<Args extends unknown[], Result>(
    trace: Trace | undefined,
    fn: (...args: Args) => Result,
    receiver?: unknown,
    ...args: Args
  ): Result {
    using _scope = this.withScope(trace);
    return Reflect.apply(fn, receiver, args);
  }

  withScope(trace: Trace = {}): Disposable {
    const scope = new DisposableStack();
    if (!this.hasSubscribers) return scope;
    scope.use(this.start.withStoreScope(trace));
    scope.defer(() => this.end.publish(trace));
    return scope;
  }
}

export class TracingChannel extends Group {
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: Source, open: Open = channel) {
    super(STAGES, source, open);
  }

  get hasSubscribers(): boolean {
    return (
      this.start.hasSubscribers ||
      this.end.hasSubscribers ||
      this.asyncStart.hasSubscribers ||
      this.asyncEnd.hasSubscribers ||
      this.error.hasSubscribers
    );
  }

  #fail(trace: Trace, error: unknown): void {
    trace.error = error;
    this.error.publish(trace);
  }

  /** The synchronous part of any operation. */
  #begin<Result>(trace: Trace, action: () => Result): Result {
    return this.start.runStores(trace, () => {
      try {
        return action();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  #resume<Result>(trace: Trace, action: () => Result): Result {
    return this.asyncStart.runStores(trace, () => {
      try {
        return action();
      } finally {
        this.asyncEnd.publish(trace);
      }
    });
  }

  traceSync<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    trace: Trace = {},
    receiver?: unknown,
    ...args: Args
  ): Result {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    return this.#begin(trace, () => {
      const result = Reflect.apply(fn, receiver, args);
      trace.result = result;
      return result;
    });
  }

  tracePromise<Args extends unknown[], Result extends PromiseLike<unknown>>(
    fn: (...args: Args) => Result,
    trace: Trace = {},
    receiver?: unknown,
    ...args: Args
  ): Result {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    const fulfil = (result: unknown): unknown => {
      trace.result = result;
      return this.#resume(trace, () => result);
    };
    const reject = (error: unknown): void => {
      this.#fail(trace, error);
      this.#resume(trace, () => {});
    };
    return this.#begin(trace, () => {
      const outcome = Reflect.apply(fn, receiver, args);
      if (typeof outcome?.then !== 'function') {
        const name = fn.name || '<anonymous>';
        emitWarning(
          `tracePromise was called with the function '${name}', which returned a non-thenable.`,
        );
        trace.result = outcome;
        return outcome;
      }
      if (Object.getPrototypeOf(outcome) !== Promise.prototype) {
        // It may have methods that the caller needs, and that a derived promise would lack.
        outcome.then(fulfil, reject);
        return outcome;
      }
      // A derived promise keeps a rejection unhandled until the caller handles it.
      return outcome.then(fulfil, (error) => {
        reject(error);
        throw error;
      }) as Result;
    });
  }

  traceCallback<Result>(
    fn: (...args: never[]) => Result,
    position = -1,
    trace: Trace = {},
    receiver?: unknown,
    ...args: unknown[]
  ): Result {
    if (!this.hasSubscribers) return Reflect.apply(fn, receiver, args);
    const callback = check.func('callback', args.at(position));
    const tracing = this;
    function traced(this: unknown, ...results: unknown[]): unknown {
      if (results[0]) tracing.#fail(trace, results[0]);
      else trace.result = results[1];
      return tracing.#resume(trace, () => Reflect.apply(callback, this, results));
    }
    return this.#begin(trace, () => Reflect.apply(fn, receiver, args.with(position, traced)));
  }
}

/** For the library, whose modules may call it at their top level. */
export function tracingChannel(name: string): TracingChannel {
  return new TracingChannel(name);
}

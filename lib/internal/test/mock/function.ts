// A function that records its calls, and whose behaviour a test may change.
import * as check from 'gyre:internal/check';

export type Implementation = (...args: unknown[]) => unknown;

interface Call {
  arguments: unknown[];
  error: unknown;
  result: unknown;
  stack: Error;
  target: unknown;
  this: unknown;
}

interface Behaviour {
  original: Implementation;
  implementation: Implementation;
  /** After this many calls the original comes back. */
  times: number;
  /** Puts back the property that the mock has replaced. */
  uninstall?: () => void;
}

export class MockFunctionContext {
  readonly #behaviour: Behaviour;
  readonly #once = new Map<number, Implementation>();
  #calls: Call[] = [];

  constructor(behaviour: Behaviour) {
    this.#behaviour = behaviour;
  }

  /** A proxy, so that the mock has the original's name, length, prototype and properties. */
  static wrap(context: MockFunctionContext): Implementation {
    return new Proxy(context.#behaviour.original, {
      apply: (_original, receiver, args) =>
        context.#record(args, undefined, receiver, (next) => Reflect.apply(next, receiver, args)),
      construct: (original, args, newTarget) =>
        context.#record(args, original, undefined, (next) =>
          Reflect.construct(next, args, newTarget),
        ) as object,
      get: (original, key, receiver) =>
        key === 'mock' ? context : Reflect.get(original, key, receiver),
    });
  }

  #record(
    args: unknown[],
    target: unknown,
    receiver: unknown,
    invoke: (next: Implementation) => unknown,
  ): unknown {
    const index = this.#calls.length;
    const next = this.#once.get(index) ?? this.#behaviour.implementation;
    this.#once.delete(index);
    if (index + 1 === this.#behaviour.times) this.restore();
    const call: Call = {
      arguments: args,
      error: undefined,
      result: undefined,
      stack: new Error(),
      target,
      this: receiver,
    };
    try {
      call.result = invoke(next);
      if (target !== undefined) call.this = call.result;
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      this.#calls.push(Object.setPrototypeOf(call, null));
    }
  }

  get calls(): Call[] {
    return [...this.#calls];
  }

  callCount(): number {
    return this.#calls.length;
  }

  mockImplementation(implementation: Implementation): void {
    this.#behaviour.implementation = check.func('implementation', implementation);
  }

  mockImplementationOnce(implementation: Implementation, onCall?: number): void {
    check.func('implementation', implementation);
    const next = this.#calls.length;
    this.#once.set(check.integer('onCall', onCall ?? next, { min: next }), implementation);
  }

  resetCalls(): void {
    this.#calls = [];
  }

  restore(): void {
    const { uninstall, original } = this.#behaviour;
    if (uninstall) uninstall();
    else this.#behaviour.implementation = original;
  }
}

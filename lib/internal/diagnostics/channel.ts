// Named channels that carry diagnostic messages to whoever subscribes.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { nextTick } from 'gyre:internal/ticks';
import { reportUncaught } from 'gyre:internal/uncaught';

export type ChannelName = string | symbol;
export type Subscriber = (message: unknown, name: ChannelName) => unknown;
type Transform = (message: unknown) => unknown;

/** As much of an AsyncLocalStorage as a channel uses. */
interface Store {
  run<T>(value: unknown, action: () => T): T;
  withScope(value: unknown): Disposable;
}

interface Binding {
  readonly store: Store;
  readonly transform: Transform | undefined;
}

/** The library's own channels stay for good. A program's stay while it holds or listens to them. */
const permanent = new Map<ChannelName, Channel>();
const transient = new Map<ChannelName, WeakRef<Channel>>();
const listenedTo = new Set<Channel>();
const collected = once(
  () =>
    new FinalizationRegistry((name: ChannelName) => {
      if (transient.get(name)?.deref() === undefined) transient.delete(name);
    }),
);

/** A fault in diagnostics must not disturb the code that is being watched. */
function reportLater(error: unknown): void {
  nextTick(() => reportUncaught(error));
}

export class Channel {
  readonly name: ChannelName;
  // Both are replaced and never changed, so that a subscriber may leave during a message.
  #subscribers: readonly Subscriber[] = [];
  #bindings: readonly Binding[] = [];
  #active = false;

  constructor(name: ChannelName) {
    this.name = name;
  }

  get hasSubscribers(): boolean {
    return this.#active;
  }

  #update(): void {
    this.#active = this.#subscribers.length + this.#bindings.length > 0;
    if (this.#active) listenedTo.add(this);
    else listenedTo.delete(this);
  }

  subscribe(subscription: Subscriber): void {
    this.#subscribers = [...this.#subscribers, check.func('subscription', subscription)];
    this.#update();
  }

  unsubscribe(subscription: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscription);
    if (index < 0) return false;
    this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#update();
    return true;
  }

  bindStore(store: Store, transform?: Transform): void {
    this.unbindStore(store);
    this.#bindings = [...this.#bindings, { store, transform }];
    this.#update();
  }

  unbindStore(store: Store): boolean {
    const { length } = this.#bindings;
    this.#bindings = this.#bindings.filter((binding) => binding.store !== store);
    this.#update();
    return this.#bindings.length < length;
  }

  publish(message: unknown): void {
    if (!this.#active) return;
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        reportLater(error);
      }
    }
  }

  /** Each bound store with the value that it is to hold. */
  #storeValues(message: unknown): [Store, unknown][] {
    return this.#bindings.flatMap(({ store, transform }): [Store, unknown][] => {
      try {
        return [[store, transform ? transform(message) : message]];
      } catch (error) {
        reportLater(error);
        return [];
      }
    });
  }

  runStores<Args extends unknown[], Result>(
    message: unknown,
    fn: (...args: Args) => Result,
    receiver?: unknown,
    ...args: Args
  ): Result {
    if (!this.#active) return Reflect.apply(fn, receiver, args);
    const values = this.#storeValues(message);
    const enter = (depth: number): Result => {
      if (depth < values.length)
        return values[depth][0].run(values[depth][1], () => enter(depth + 1));
      this.publish(message);
      return Reflect.apply(fn, receiver, args);
    };
    return enter(0);
  }

  withStoreScope(message: unknown): Disposable {
    const scopes = new DisposableStack();
    for (const [store, value] of this.#storeValues(message)) scopes.use(store.withScope(value));
    this.publish(message);
    return scopes;
  }
}

export function existingChannel(name: ChannelName): Channel | undefined {
  return permanent.get(name) ?? transient.get(name)?.deref();
}

/** For the library, whose modules may call it at their top level. */
export function channel(name: string): Channel {
  const found = existingChannel(name) ?? new Channel(name);
  permanent.set(name, found);
  return found;
}

/** For programs, which may make up any number of names. */
export function transientChannel(name: ChannelName): Channel {
  const known = existingChannel(name);
  if (known !== undefined) return known;
  if (typeof name !== 'string' && typeof name !== 'symbol') {
    throw errors.ERR_INVALID_ARG_TYPE('channel', ['string', 'symbol'], name);
  }
  const made = new Channel(name);
  transient.set(name, new WeakRef(made));
  collected().register(made, name);
  return made;
}

// AbortController and AbortSignal.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { Timeout } from 'gyre:internal/timers/timeout';
import { DOMException } from 'gyre:web/dom-exception';
import { Event } from 'gyre:web/event';
import {
  defaultLimit,
  defineEventHandler,
  EventTarget,
  fire,
  hasListeners,
  listenersChanged,
} from 'gyre:web/event-target';
import { type HostTimer, host } from 'gyre:web/host';
import {
  behindProxies,
  defineInterface,
  idlErrors,
  inspectAs,
  isObject,
  toSequence,
} from 'gyre:web/idl';

/**
 * How a timer or another signal holds a signal that it will abort: weakly, unless someone would
 * notice the abort. Otherwise a long-lived source would keep every signal ever derived from it.
 */
interface Tether {
  readonly weak: WeakRef<AbortSignal>;
  strong: AbortSignal | undefined;
  timer: HostTimer | undefined;
  /** Never themselves made by `any`. */
  sources: WeakRef<AbortSignal>[];
}

const permit = Symbol('permit');
const abortError = (): DOMException => new DOMException('This operation was aborted', 'AbortError');

let isAbortSignal: (value: unknown) => value is AbortSignal;
let abortSignal: (signal: AbortSignal, reason: unknown) => void;

function checked(given: AbortSignal): AbortSignal {
  const signal = isAbortSignal(given) ? given : behindProxies(given);
  if (isAbortSignal(signal)) return signal;
  throw errors.ERR_INVALID_THIS('AbortSignal');
}

export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  #tether: Tether | undefined;
  #dependents: Set<Tether> | undefined;
  declare onabort: ((event: Event) => unknown) | null;

  // A tether may hold its signal, so the registry must not hold the tether.
  static readonly #collected = new FinalizationRegistry<WeakRef<Tether>>((held) => {
    const tether = held.deref();
    if (tether !== undefined) AbortSignal.#cut(tether);
  });

  static {
    isAbortSignal = (value): value is AbortSignal => isObject(value) && #aborted in value;
    abortSignal = (signal, reason) => signal.#abort(reason);
    AbortSignal.prototype[listenersChanged] = function (this: AbortSignal) {
      this.#adjustTether();
    };
    // A signal is made to be shared, so many listeners are no sign of a leak.
    AbortSignal.prototype[defaultLimit] = 0;
  }

  constructor(key: unknown = undefined) {
    if (key !== permit) throw errors.ERR_ILLEGAL_CONSTRUCTOR();
    super();
  }

  static abort(reason: unknown = abortError()): AbortSignal {
    const signal = new AbortSignal(permit);
    signal.#abort(reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    check.integer('delay', delay, check.UINT32);
    const signal = new AbortSignal(permit);
    const tether = signal.#makeTether();
    tether.timer =
      host.browser?.startTimer(AbortSignal.#expire.bind(undefined, tether), delay) ??
      new Timeout(AbortSignal.#expire, delay, [tether], false, false);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const given = toSequence('signals', signals).map((signal, index) => {
      if (isObject(signal) && 'aborted' in signal) return signal as AbortSignal;
      throw idlErrors.ERR_INVALID_ARG_TYPE(`signals[${index}] is not of type AbortSignal.`);
    });
    const signal = new AbortSignal(permit);
    const first = given.find(({ aborted }) => aborted);
    if (first !== undefined) {
      signal.#abort(first.reason);
      return signal;
    }
    const tether = signal.#makeTether();
    for (const source of given.map(AbortSignal.#adopt)) {
      const own = source.#tether;
      const roots = own && !own.timer ? own.sources : [new WeakRef(source)];
      for (const root of roots) AbortSignal.#attach(tether, root);
    }
    return signal;
  }

  get aborted(): boolean {
    return checked(this).#aborted;
  }

  get reason(): unknown {
    return checked(this).#reason;
  }

  throwIfAborted(): void {
    const signal = checked(this);
    if (signal.#aborted) throw signal.#reason;
  }

  /** Stands a signal of ours in for one that a package has made. */
  static #adopt(source: AbortSignal): AbortSignal {
    if (#aborted in source) return source;
    const foreign: AbortSignal = source;
    const signal = new AbortSignal(permit);
    foreign.addEventListener('abort', () => signal.#abort(foreign.reason), { once: true });
    return signal;
  }

  static #expire(tether: Tether): void {
    const signal = tether.weak.deref();
    if (signal === undefined) return;
    signal.#abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  }

  static #attach(tether: Tether, root: WeakRef<AbortSignal>): void {
    const source = root.deref();
    if (source === undefined || source.#dependents?.has(tether)) return;
    source.#dependents ??= new Set();
    source.#dependents.add(tether);
    source.#adjustTether();
    tether.sources.push(root);
  }

  static #cut(tether: Tether): void {
    tether.strong = undefined;
    tether.timer?.close();
    for (const root of tether.sources.splice(0)) {
      const source = root.deref();
      if (source === undefined) continue;
      source.#dependents?.delete(tether);
      source.#adjustTether();
    }
  }

  #makeTether(): Tether {
    this.#tether = { weak: new WeakRef(this), strong: undefined, timer: undefined, sources: [] };
    AbortSignal.#collected.register(this, new WeakRef(this.#tether));
    return this.#tether;
  }

  #adjustTether(): void {
    if (this.#tether === undefined) return;
    const watched = hasListeners(this, 'abort') || Boolean(this.#dependents?.size);
    this.#tether.strong = watched && !this.#aborted ? this : undefined;
    this.#tether.timer?.setHeld?.(watched);
  }

  #abort(reason: unknown): void {
    if (this.#aborted) return;
    // Every signal is marked before any listener runs.
    const affected: AbortSignal[] = [this];
    for (const { weak } of this.#dependents ?? []) {
      const dependent = weak.deref();
      if (dependent !== undefined) affected.push(dependent);
    }
    for (const signal of affected) {
      signal.#aborted = true;
      signal.#reason = reason;
      if (signal.#tether !== undefined) AbortSignal.#cut(signal.#tether);
    }
    for (const signal of affected) {
      if (hasListeners(signal, 'abort')) fire(signal, new Event('abort'));
    }
  }
}

defineInterface(AbortSignal);
defineEventHandler(AbortSignal.prototype, 'abort');
inspectAs(AbortSignal, ['aborted']);

export class AbortController {
  readonly #signal = new AbortSignal(permit);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason: unknown = undefined): void {
    const signal = this.#signal;
    abortSignal(signal, reason === undefined ? abortError() : reason);
  }
}

defineInterface(AbortController);
inspectAs(AbortController, ['signal']);

export { isAbortSignal };

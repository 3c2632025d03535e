// setTimeout and setInterval as HTML defines them.
import { call } from 'gyre:browser/callbacks';
import { currentTask, Task } from 'gyre:browser/loop';
import type { AnyFunction } from 'gyre:internal/check';
import { compileScript } from 'gyre:internal/modules/script';
import { now } from 'gyre:native/timers';

/** A timer that is set from a deeper level waits at least LEAST_NESTED_DELAY. */
const DEEPEST_UNCLAMPED = 5;
const LEAST_NESTED_DELAY = 4;

const active = new Map<number, Timer>();
let lastId = 0;

export class Timer extends Task {
  readonly id = ++lastId;
  /** What the program asked for, and what the nesting level has made of that. */
  readonly asked: number;
  delay = 0;
  level: number;
  readonly #callback: AnyFunction;
  readonly #args: unknown[];
  readonly #repeats: boolean;
  #deadline = 0;

  /** Starts it. */
  constructor(callback: AnyFunction, asked: number, args: unknown[], repeats: boolean) {
    super('Timeout', () => this.#fire());
    const setter = currentTask();
    this.asked = asked;
    this.level = setter instanceof Timer ? setter.level : 0;
    this.#callback = callback;
    this.#args = args;
    this.#repeats = repeats;
    active.set(this.id, this);
    this.#nest();
    this.announce();
    this.#wait(now() + this.delay);
  }

  #nest(): void {
    this.delay = Math.max(this.asked, this.level++ > DEEPEST_UNCLAMPED ? LEAST_NESTED_DELAY : 0);
  }

  #wait(deadline: number): void {
    this.#deadline = deadline;
    if (this.delay === 0) this.queue();
    else this.queueAt(deadline);
  }

  #fire(): void {
    const began = now();
    call(this, this.#callback, globalThis, this.#args);
    if (!this.#repeats) clear(this.id);
    if (!active.has(this.id)) return;
    const period = this.delay;
    this.#nest();
    // A late interval skips the periods it missed, and keeps to its schedule.
    const lateness = period === this.delay && period > 0 ? (began - this.#deadline) % period : 0;
    this.#wait(began - lateness + this.delay);
  }
}

function start(handler: unknown, timeout: unknown, args: unknown[], repeats: boolean): number {
  const text = typeof handler === 'function' ? undefined : `${handler}`;
  const callback = text === undefined ? handler : () => compileScript(text, '[timer]')();
  const delay = Math.max(0, (timeout as number) | 0);
  return new Timer(callback as AnyFunction, delay, args, repeats).id;
}

function clear(id: number): void {
  active.get(id)?.finish();
  active.delete(id);
}

export function setTimeout(handler: unknown, timeout: unknown = 0, ...args: unknown[]): number {
  return start(handler, timeout, args, false);
}

export function setInterval(handler: unknown, timeout: unknown = 0, ...args: unknown[]): number {
  return start(handler, timeout, args, true);
}

export function clearTimeout(id = 0): void {
  clear(id | 0);
}

export function clearInterval(id = 0): void {
  clear(id | 0);
}

// A clock that moves only when told to, and the timers that wait on it.

export class MockTimeout {
  readonly id: number;
  readonly run: () => void;
  readonly delay: number;
  readonly repeats: boolean;
  due = 0;
  readonly #clock: Clock;
  #referenced = true;

  constructor(clock: Clock, id: number, run: () => void, delay: number, repeats: boolean) {
    this.#clock = clock;
    this.id = id;
    this.run = run;
    this.delay = delay;
    this.repeats = repeats;
  }

  hasRef(): boolean {
    return this.#referenced;
  }

  ref(): this {
    this.#referenced = true;
    return this;
  }

  unref(): this {
    this.#referenced = false;
    return this;
  }

  refresh(): this {
    this.#clock.arm(this);
    return this;
  }

  close(): this {
    this.#clock.cancel(this);
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    return this.id;
  }
}

/** The delay of an immediate, which goes before every timer that is due. */
export const IMMEDIATELY = -1;

export class Clock {
  now: number;
  /** By due time, and then in the order of arming. */
  #waiting: MockTimeout[] = [];
  #lastId = 0;

  constructor(now: number) {
    this.now = now;
  }

  get latest(): number {
    return Math.max(this.now, this.#waiting.at(-1)?.due ?? 0);
  }

  schedule(run: () => void, delay: number, repeats = false): MockTimeout {
    return new MockTimeout(this, ++this.#lastId, run, delay, repeats).refresh();
  }

  arm(timer: MockTimeout): void {
    this.cancel(timer);
    this.#insert(timer, this.now + timer.delay);
  }

  #insert(timer: MockTimeout, due: number): void {
    timer.due = due;
    this.#waiting.splice(this.#waiting.findLastIndex((other) => other.due <= due) + 1, 0, timer);
  }

  /** Takes a timer or its number, and says whether it was one of this clock's. */
  cancel(handle: unknown): boolean {
    const at = this.#waiting.findIndex((timer) => timer === handle || timer.id === handle);
    if (at !== -1) this.#waiting.splice(at, 1);
    return at !== -1 || handle instanceof MockTimeout;
  }

  /** As in Node, every callback already sees the time that is being moved to. */
  advance(milliseconds: number): void {
    this.now += milliseconds;
    while (this.#waiting.length > 0 && this.#waiting[0].due <= this.now) {
      const [timer] = this.#waiting.splice(0, 1);
      if (timer.repeats) this.#insert(timer, timer.due + Math.max(timer.delay, 1));
      timer.run();
    }
  }

  clear(): void {
    this.#waiting = [];
  }
}

// `t.plan()`: the number of assertions and subtests that a test promises to make.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { testFailure } from 'gyre:internal/test/events';
import { nextTick } from 'gyre:internal/ticks';
import { clearTimeout, MAX_DELAY, setTimeout } from 'gyre:internal/timers/timeout';

export class Plan {
  readonly #expected: number;
  /** How long after the body ends the rest may come. */
  readonly #wait: number;
  readonly #reached = Promise.withResolvers<void>();
  #made = 0;

  constructor(count: number, options: { wait?: boolean | number } = {}) {
    this.#expected = check.integer('count', count, check.UINT32);
    const { wait = false } = check.object('options', options);
    if (typeof wait === 'boolean') this.#wait = wait ? Infinity : 0;
    else if (typeof wait === 'number')
      this.#wait = check.number('options.wait', wait, { min: 0, max: MAX_DELAY });
    else throw errors.ERR_INVALID_ARG_TYPE('options.wait', ['boolean', 'number'], wait);
  }

  count(): void {
    if (++this.#made === this.#expected) this.#reached.resolve();
  }

  async fulfilled(): Promise<void> {
    const shortfall = (): string => `${this.#expected} assertions but received ${this.#made}`;
    // Node looks some microtasks after the body has ended, and tests count on those.
    if (this.#made < this.#expected) await new Promise<void>((resolve) => nextTick(resolve));
    if (this.#made < this.#expected && this.#wait > 0) {
      const giveUp = (): void =>
        this.#reached.reject(
          testFailure(
            `plan timed out after ${this.#wait}ms with ${this.#made} assertions when expecting ${this.#expected}`,
            'testTimeoutFailure',
          ),
        );
      const timer = this.#wait === Infinity ? undefined : setTimeout(giveUp, this.#wait);
      await this.#reached.promise;
      clearTimeout(timer);
    }
    if (this.#made !== this.#expected)
      throw testFailure(`plan expected ${shortfall()}`, 'testCodeFailure');
  }
}

// The probability distributions behind a histogram's tests and confidence intervals.
import { erfc, logGamma } from 'gyre:native/perf';

const MOST_TERMS = 100_000;
const TINY = 1e-300;

/** The regularised incomplete beta function, by Lentz's method on its continued fraction. */
function beta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x >= 1) return 1;
  // The fraction converges quickly only on this side of the mean.
  if (x > (a + 1) / (a + b + 2)) return 1 - beta(1 - x, b, a);
  const logScale =
    logGamma(a + b) - logGamma(a) - logGamma(b) + a * Math.log(x) + b * Math.log1p(-x);
  let [fraction, upper, lower] = [1, 1, 0];
  for (let term = 1; term < MOST_TERMS; term++) {
    const m = term >> 1;
    const numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    const coefficient = (numerator * x) / ((a + term - 1) * (a + term));
    lower = 1 / (1 + coefficient * lower || TINY);
    upper = 1 + coefficient / upper || TINY;
    fraction *= upper * lower;
    if (Math.abs(upper * lower - 1) <= Number.EPSILON) break;
  }
  return Math.exp(logScale) / a / fraction;
}

/** The least value from `low` to `high` of which something is true, as it is of all greater ones. */
function bisect(low: number, high: number, holds: (value: number) => boolean): number {
  let [from, to] = [low, high];
  for (let middle = (from + to) / 2; from < middle && middle < to; middle = (from + to) / 2) {
    if (holds(middle)) to = middle;
    else from = middle;
  }
  return to;
}

/** The chance of a normal variable lying further than `z` from 0. */
export function normalTails(z: number): number {
  return erfc(Math.abs(z) / Math.SQRT2);
}

/** The same for Student's t. */
export function studentTails(t: number, freedom: number): number {
  return beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/** How far from 0 Student's t stays with this confidence. */
export function studentBound(confidence: number, freedom: number): number {
  return bisect(0, 2 ** 64, (t) => studentTails(t, freedom) <= 1 - confidence);
}

/** The fewest successes in `trials` that are not exceeded with at least this probability. */
export function binomialQuantile(probability: number, trials: number, chance: number): number {
  const atMost = (k: number): number => (k >= trials ? 1 : beta(1 - chance, trials - k, k + 1));
  return (
    Math.ceil(
      bisect(-1, trials, (k) => k > -1 && atMost(Math.max(0, Math.ceil(k))) >= probability),
    ) || 0
  );
}

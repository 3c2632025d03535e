// Statistics of one histogram, and comparisons of two.
import {
  binomialQuantile,
  normalTails,
  studentBound,
  studentTails,
} from 'gyre:internal/perf/distributions';

/** Each value that occurs, in rising order, with how often. */
export type Buckets = [value: number, count: number][];

export interface Sample {
  readonly count: number;
  readonly mean: number;
  /** Of the samples themselves, as a population. */
  readonly stddev: number;
  readonly buckets: Buckets;
}

const bare = <T extends object>(fields: T): T => Object.setPrototypeOf(fields, null);

function sum(buckets: Buckets, term: (value: number) => number): number {
  return buckets.reduce((total, [value, count]) => total + count * term(value), 0);
}

/** The mean of each sample's distance from the mean, in deviations, to a power. */
export function moment(
  { buckets, count, mean, stddev }: Sample,
  power: number,
): number | undefined {
  if (buckets.length < 2) return undefined;
  return sum(buckets, (value) => ((value - mean) / stddev) ** power) / count;
}

export function fractionUpTo({ buckets, count }: Sample, limit: number): number {
  return sum(buckets, (value) => Number(value <= limit)) / (count || 1);
}

/** Counts by upper bound, from `first` until all the samples are in. */
export function regroup(
  { buckets }: Sample,
  first: number,
  next: (bound: number) => number,
): Map<number, number> {
  const groups = new Map<number, number>();
  let bound = first;
  for (const [value, count] of buckets) {
    for (; value > bound; bound = next(bound)) groups.getOrInsert(bound, 0);
    groups.set(bound, (groups.get(bound) ?? 0) + count);
  }
  return groups;
}

/** The square of the standard error of the mean. */
function meanVariance({ stddev, count }: Sample): number {
  return stddev ** 2 / (count - 1);
}

export function meanInterval(sample: Sample, confidence: number): object {
  const { mean, count } = sample;
  const margin =
    count < 2 ? Number.NaN : studentBound(confidence, count - 1) * Math.sqrt(meanVariance(sample));
  return bare({ mean, lower: mean - margin, upper: mean + margin });
}

/** The ranks, from 1, between which a percentile lies, whatever the distribution. */
export function rankInterval(count: number, percentile: number, confidence: number): number[] {
  const rank = (probability: number): number =>
    binomialQuantile(probability, count, percentile / 100);
  return [Math.max(1, rank((1 - confidence) / 2)), Math.min(count, rank((1 + confidence) / 2) + 1)];
}

export function welchTest(a: Sample, b: Sample, confidence: number): object {
  const [ofA, ofB] = [meanVariance(a), meanVariance(b)];
  const error = Math.sqrt(ofA + ofB);
  if (!(error > 0)) {
    return bare({
      tStatistic: 0,
      degreesOfFreedom: 0,
      pValue: 1,
      confidenceInterval: bare({ lower: 0, upper: 0 }),
    });
  }
  const difference = a.mean - b.mean;
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.count - 1) + ofB ** 2 / (b.count - 1));
  const margin = studentBound(confidence, freedom) * error;
  return bare({
    tStatistic: difference / error,
    degreesOfFreedom: freedom,
    pValue: studentTails(difference / error, freedom),
    confidenceInterval: bare({ lower: difference - margin, upper: difference + margin }),
  });
}

export function cohensD(a: Sample, b: Sample): number {
  const squares = a.stddev ** 2 * a.count + b.stddev ** 2 * b.count;
  const pooled = Math.sqrt(squares / (a.count + b.count - 2));
  return a.count > 1 && b.count > 1 && pooled > 0 ? (a.mean - b.mean) / pooled : 0;
}

/** For each value that either has, in rising order, how often each has it. */
function sideBySide(a: Sample, b: Sample): [number, number][] {
  const [inA, inB] = [new Map(a.buckets), new Map(b.buckets)];
  const values = [...new Set([...inA.keys(), ...inB.keys()])].sort((x, y) => x - y);
  return values.map((value) => [inA.get(value) ?? 0, inB.get(value) ?? 0]);
}

/** The widest gap between the two cumulative distributions. */
export function ksTest(a: Sample, b: Sample): number {
  let [seenA, seenB, widest] = [0, 0, 0];
  for (const [inA, inB] of sideBySide(a, b)) {
    seenA += inA;
    seenB += inB;
    widest = Math.max(widest, Math.abs(seenA / a.count - seenB / b.count));
  }
  return widest || 0;
}

/** Of all pairs, those in which `a` has the greater, with a tie as half. And a measure of the ties. */
function contest(a: Sample, b: Sample): { wins: number; ties: number } {
  let [wins, ties, beaten] = [0, 0, 0];
  for (const [inA, inB] of sideBySide(a, b)) {
    wins += inA * (beaten + inB / 2);
    ties += (inA + inB) ** 3 - (inA + inB);
    beaten += inB;
  }
  return { wins, ties };
}

export function cliffsD(a: Sample, b: Sample): number {
  const pairs = a.count * b.count;
  return (2 * contest(a, b).wins - pairs) / (pairs || 1);
}

export function mannWhitneyTest(a: Sample, b: Sample): object {
  const { wins, ties } = contest(a, b);
  const [pairs, total] = [a.count * b.count, a.count + b.count];
  const deviation = Math.sqrt((pairs / 12) * (total + 1 - ties / (total * (total - 1))));
  if (!(deviation > 0)) return bare({ uStatistic: 0, zScore: 0, pValue: 1 });
  const zScore = (wins - pairs / 2) / deviation;
  return bare({ uStatistic: wins, zScore, pValue: normalTails(zScore) });
}

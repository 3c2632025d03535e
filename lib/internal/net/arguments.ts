// The many ways of calling connect() and listen(), reduced to options and a callback.
import type { Listener } from 'gyre:internal/events/emitter';

const normalized = Symbol('normalizedArgs');

export type Normalized<Options> = [options: Options, callback: Listener | null] & {
  [normalized]?: true;
};

/** A non-negative number, or text that spells one. */
export function asCount(value: unknown): number | undefined {
  const number = typeof value === 'number' || typeof value === 'string' ? Number(value) : -1;
  return number >= 0 ? number : undefined;
}

export function isPath(value: unknown): value is string {
  return typeof value === 'string' && asCount(value) === undefined;
}

function optionsOf(args: readonly unknown[]): object {
  const [first, second] = args;
  if (args.length === 0) return {};
  if (typeof first === 'object' && first !== null) return first;
  if (isPath(first)) return { path: first };
  return typeof second === 'string' ? { port: first, host: second } : { port: first };
}

export function normalizeArgs<Options = object>(args: readonly unknown[]): Normalized<Options> {
  const last = args.at(-1);
  const pair = [optionsOf(args), typeof last === 'function' ? last : null] as Normalized<Options>;
  pair[normalized] = true;
  return pair;
}

/** net.connect() passes its pair to Socket's connect(), which is what tracing packages expect. */
export function renormalize<Options>(args: readonly unknown[]): Normalized<Options> {
  const [first] = args;
  const ready = Array.isArray(first) && normalized in first;
  return ready ? (first as unknown as Normalized<Options>) : normalizeArgs(args);
}

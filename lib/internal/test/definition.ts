// What a program says when it defines a test or a suite, and what each option means.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { callSites } from 'gyre:internal/stack-trace';
import type { Body, Limits } from 'gyre:internal/test/attempt';
import type { Place } from 'gyre:internal/test/events';
import { fileURLToPath } from 'gyre:internal/url/file';
import { isObject } from 'gyre:internal/util/kind';

export type UnitKind = 'test' | 'suite' | 'root';

export interface UnitOptions extends Limits {
  concurrency?: number | boolean;
  expectFailure?: unknown;
  only?: boolean;
  plan?: number;
  skip?: boolean | string;
  tags?: string[];
  todo?: boolean | string;
}

export interface Definition {
  kind: UnitKind;
  name: string;
  options: UnitOptions;
  body?: Body;
  place: Place;
}

/** A reason, or true, or undefined for no. */
export const directive = (given: unknown): string | true | undefined =>
  given === undefined || given === false || given === null
    ? undefined
    : (typeof given === 'string' && given) || true;

export function concurrencyOf(given: unknown, inherited: number): number {
  if (given === undefined || given === null) return inherited;
  if (typeof given === 'boolean') return given ? Infinity : 1;
  if (typeof given !== 'number')
    throw errors.ERR_INVALID_ARG_TYPE('options.concurrency', ['boolean', 'number'], given);
  return check.integer('options.concurrency', given, { ...check.UINT32, min: 1 });
}

/** `expectFailure` is a reason, a description of the error, or `{ label, match }`. */
export function expectationOf(
  given: unknown,
): { label: string | true; match?: object } | undefined {
  if (!given) return undefined;
  if (Object(given) !== given) return { label: directive(given) ?? true };
  const keys = Object.keys(given);
  const spelledOut =
    isObject(given) && keys.length > 0 && keys.every((key) => key === 'label' || key === 'match');
  return spelledOut
    ? { label: directive(given.label) ?? true, match: given.match as object }
    : { label: true, match: given };
}

function placeOfCallTo(entry: unknown): Place {
  const [site] = callSites(1, entry);
  const name = site?.getFileName();
  if (!name) return {};
  const file = name.startsWith('file:') ? fileURLToPath(name) : name;
  return { line: site.getLineNumber() ?? 1, column: site.getColumnNumber() ?? 1, file };
}

/** The arguments of `entry` are a name, options and a body, any of which may be left out. */
export function definitionOf(
  kind: UnitKind,
  args: unknown[],
  entry: unknown,
  forced?: UnitOptions,
): Definition {
  const body = args.find((item) => typeof item === 'function') as Body | undefined;
  const name = (typeof args[0] === 'string' && args[0]) || body?.name || '<anonymous>';
  return {
    kind,
    name,
    body,
    options: { ...args.find(isObject), ...forced },
    place: placeOfCallTo(entry),
  };
}

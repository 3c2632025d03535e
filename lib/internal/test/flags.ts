// The command line's flags for tests, as values.
import { errors } from 'gyre:internal/errors';
import { flagValue, flagValues } from 'gyre:internal/options';
import { patternOf } from 'gyre:internal/test/selection';

export function patternsFlag(name: string): RegExp[] {
  return flagValues(name).map((text) => patternOf(name, text));
}

/** Zero stands for the default. */
export function countFlag(name: string): number | undefined {
  const text = flagValue(name) ?? '0';
  if (!/^\d+$/.test(text)) throw errors.ERR_INVALID_ARG_VALUE(name, text, 'must be a whole number');
  return Number(text) || undefined;
}

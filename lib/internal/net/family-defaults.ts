// The process-wide defaults for trying both address families.
import * as check from 'gyre:internal/check';
import { once } from 'gyre:internal/lazy';
import { flagValue, hasFlag } from 'gyre:internal/options';

const SHORTEST_ATTEMPT = 10;

const defaults = once(() => ({
  enabled: !hasFlag('--no-network-family-autoselection'),
  timeout: Number(flagValue('--network-family-autoselection-attempt-timeout') ?? 500),
}));

export function checkAttemptTimeout(name: string, value: unknown): number {
  return Math.max(SHORTEST_ATTEMPT, check.integer(name, value, { min: 1, max: check.INT32.max }));
}

export function getDefaultAutoSelectFamily(): boolean {
  return defaults().enabled;
}

export function setDefaultAutoSelectFamily(value: boolean): void {
  defaults().enabled = check.boolean('value', value);
}

export function getDefaultAutoSelectFamilyAttemptTimeout(): number {
  return defaults().timeout;
}

export function setDefaultAutoSelectFamilyAttemptTimeout(value: number): void {
  defaults().timeout = checkAttemptTimeout('value', value);
}

// The command line, as src/cli/flags.cpp parsed it. Not for use while the snapshot is being made.
import { once } from 'gyre:internal/lazy';
import * as engine from 'gyre:native/engine';

export const launch = once(() => engine.launch());

/** Every value that a flag was given, by its long name: `flagValues('--require')`. */
export function flagValues(name: string): string[] {
  return launch().flags.flatMap(([given, value]) => (given === name ? [value] : []));
}

/** The last value that a flag was given. */
export function flagValue(name: string): string | undefined {
  return launch().flags.findLast(([given]) => given === name)?.[1];
}

export function hasFlag(name: string): boolean {
  return flagValue(name) !== undefined;
}

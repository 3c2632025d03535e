// Where an exception goes when nothing has caught it. What happens then is the host's policy.
import { observation } from 'gyre:internal/context';
import * as engine from 'gyre:native/engine';

/** The place of a throw. Columns count from 0, lines from 1. */
export type Site = NonNullable<ReturnType<typeof engine.siteOf>>;
export type Origin = 'uncaughtException' | 'unhandledRejection';

/** Returns only if the program is to go on. */
export type UncaughtPolicy = (error: unknown, origin: Origin, site: Site | undefined) => void;

const host: { policy: UncaughtPolicy } = {
  policy(error) {
    throw error;
  },
};

export function setUncaughtPolicy(policy: UncaughtPolicy): void {
  host.policy = policy;
}

export function reportUncaught(
  error: unknown,
  origin: Origin = 'uncaughtException',
  site: Site | undefined = engine.siteOf(error),
): void {
  host.policy(error, origin, site);
  for (const observer of observation.observers) observer.threw?.();
}

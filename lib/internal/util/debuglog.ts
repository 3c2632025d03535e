// Loggers that write to stderr when NODE_DEBUG names their section.
import { lazy, once } from 'gyre:internal/lazy';

const host = lazy(() => import('gyre:internal/process/process'));
const formatting = lazy(() => import('gyre:internal/util/format'));
const terminal = lazy(() => import('gyre:internal/util/color-support'));

export interface DebugLogger {
  (...args: unknown[]): void;
  readonly enabled: boolean;
}

const wantedSections = once(() => {
  const patterns = host().process.env.NODE_DEBUG?.split(',').filter(Boolean) ?? [];
  const sources = patterns.map((pattern) => pattern.split('*').map(RegExp.escape).join('.*'));
  return sources.map((source) => new RegExp(`^${source}$`, 'i'));
});

function write(section: string, args: unknown[]): void {
  const { stderr, pid } = host().process;
  const { formatWithOptions } = formatting();
  const options = { colors: terminal().wantsColor(stderr) };
  const lead = `${section.toUpperCase()} ${formatWithOptions(options, pid)}`;
  stderr.write(`${lead}: ${formatWithOptions(options, ...args)}\n`);
}

function withEnabled(log: (...args: unknown[]) => void, get: () => boolean): DebugLogger {
  const descriptor = { get, enumerable: true, configurable: true };
  return Object.defineProperty(log, 'enabled', descriptor) as DebugLogger;
}

/** At the logger's first call, `onReady` gets one that has nothing left to decide. */
export function debuglog(section: string, onReady?: (log: DebugLogger) => void): DebugLogger {
  const enabled = once(() => wantedSections().some((pattern) => pattern.test(section)));
  const chosen = once(() => {
    const log = withEnabled(enabled() ? (...args) => write(section, args) : () => {}, enabled);
    if (typeof onReady === 'function') onReady(log);
    return log;
  });
  return withEnabled((...args) => chosen()(...args), enabled);
}

// Whether output to a stream should be coloured.
import { lazy } from 'gyre:internal/lazy';

const host = lazy(() => import('gyre:internal/process/process'));

export interface MaybeTerminal {
  isTTY?: boolean;
  getColorDepth?(): number;
}

const FORCING = ['', '1', '2', '3', 'true'];

export function wantsColor(stream: object | undefined): boolean {
  const forced = host().process.env.FORCE_COLOR;
  if (forced !== undefined) return FORCING.includes(forced);
  const terminal: MaybeTerminal = stream ?? {};
  if (!terminal.isTTY) return false;
  return typeof terminal.getColorDepth !== 'function' || terminal.getColorDepth() > 2;
}

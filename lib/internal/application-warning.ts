// Deprecations that only an application's own code hears of, since it cannot change its packages.
import { lazy } from 'gyre:internal/lazy';
import { hasFlag } from 'gyre:internal/options';
import { callSites } from 'gyre:internal/stack-trace';

const warnings = lazy(() => import('gyre:internal/process/warning'));

/** Enough to get past the module loader's frames. */
const SEARCH_DEPTH = 16;
/** Reading the stack is slow, and some packages make such a call for every message. */
const MAX_SEARCHES = 100;

function isCalledByPackage(): boolean {
  const files = callSites(SEARCH_DEPTH).map((site) => site.getFileName());
  const caller = files.find((file) => file && !/^(?:gyre|node):/.test(file));
  return /[\\/]node_modules[\\/]/.test(caller ?? '');
}

/** Returns the function to call at each use. It warns once. */
export function applicationWarning(code: string, message: string): () => void {
  let searchesLeft = MAX_SEARCHES;
  return () => {
    if (searchesLeft === 0) return;
    searchesLeft--;
    if (isCalledByPackage() && !hasFlag('--pending-deprecation')) return;
    searchesLeft = 0;
    warnings().emitWarning(message, 'DeprecationWarning', code);
  };
}

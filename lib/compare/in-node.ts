// Records the Node host's timeline.
import { NODE_GLOBALS } from 'gyre:browser/absent';
import { noteApi, noteUncaught, record, shortPath, watchGlobals } from 'gyre:compare/recorder';
import { isNodeModule } from 'gyre:internal/builtins';
import { type Next, registerHooks } from 'gyre:internal/modules/hooks';
import type { ResolveContext } from 'gyre:internal/modules/resolve';
import { process } from 'gyre:internal/process/process';
import { Timeout } from 'gyre:internal/timers/timeout';

function resolve(specifier: string, context: object, next: Next): unknown {
  const importer = (context as ResolveContext).parentURL;
  if (isNodeModule(specifier) && importer?.startsWith('file:')) {
    noteApi(`the module '${specifier}'`, shortPath(importer));
  }
  return next(specifier);
}

export function recordNode(): void {
  registerHooks({ resolve });
  watchGlobals(NODE_GLOBALS);
  process.on('uncaughtExceptionMonitor', (error: unknown) => {
    if (process.listenerCount('uncaughtException') === 0) noteUncaught(error);
  });
  record({
    timerOf: (resource) =>
      resource instanceof Timeout ? { delay: resource._idleTimeout } : undefined,
    dueOf(resource, type, since) {
      if (resource instanceof Timeout) return resource._idleStart + resource._idleTimeout;
      return type === 'Immediate' ? since : undefined;
    },
  });
}

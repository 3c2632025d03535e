// What the browser host changes in finding modules. Packages on npm reach browsers through
// bundlers, so within them it allows what every bundler does.
import { BELONGS_TO_NODE } from 'gyre:browser/absent';
import { hideNodeModules, isNodeModule } from 'gyre:internal/builtins';
import { defineErrors } from 'gyre:internal/errors';
import { codeOf } from 'gyre:internal/modules/errors';
import { isPathLike } from 'gyre:internal/modules/files';
import { type Next, registerHooks } from 'gyre:internal/modules/hooks';
import { extensions } from 'gyre:internal/modules/host';
import type { ResolveContext } from 'gyre:internal/modules/resolve';
import { process } from 'gyre:internal/process/process';

const { ERR_GYRE_OTHER_HOST } = defineErrors({
  ERR_GYRE_OTHER_HOST: [Error, (name: string) => `The module '${name}' ${BELONGS_TO_NODE}`],
});

const NOT_FOUND = ['ERR_MODULE_NOT_FOUND', 'ERR_UNSUPPORTED_DIR_IMPORT', 'MODULE_NOT_FOUND'];
const ENDINGS = ['.js', '/index.js'];

function resolve(specifier: string, context: object, next: Next): unknown {
  if (specifier.startsWith('node:')) throw ERR_GYRE_OTHER_HOST(specifier);
  const inPackage = (context as ResolveContext).parentURL?.includes('/node_modules/');
  const endings = inPackage && isPathLike(specifier) ? ['', ...ENDINGS] : [''];
  let firstError: unknown;
  for (const ending of endings) {
    try {
      return next(specifier + ending);
    } catch (error) {
      if (!NOT_FOUND.includes(`${codeOf(error)}`)) throw error;
      firstError ??= error;
    }
  }
  // A package may take such a name, as `events` and `buffer` do.
  throw isNodeModule(specifier) ? ERR_GYRE_OTHER_HOST(specifier) : firstError;
}

/** CommonJS that chooses its build by NODE_ENV is given a `process` with that and nothing else. */
function scopesFor(text: string): object[] {
  if (!text.includes('process.env.NODE_ENV')) return [];
  const env = { NODE_ENV: process.env.NODE_ENV ?? 'development' };
  return [{ __proto__: null, process: { env } }];
}

export function prepareModules(): void {
  hideNodeModules();
  registerHooks({ resolve });
  extensions.scopesFor = scopesFor;
}

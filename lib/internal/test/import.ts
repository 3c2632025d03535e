// Loads the modules that the command line names: test files, reporters and set-up.
import { lazy } from 'gyre:internal/lazy';
import type { Properties } from 'gyre:internal/util/kind';

const loader = lazy(() => import('gyre:internal/modules/graph'));
const urls = lazy(() => import('gyre:internal/url/file'));

/** Takes an absolute path, or a specifier as seen from the working directory. */
export function importFile(name: string): Promise<Properties> {
  const specifier = name.startsWith('/') ? urls().pathToFileURL(name).href : name;
  return loader().importDynamically(
    specifier,
    undefined,
    Object.create(null),
    false,
  ) as Promise<Properties>;
}

// Loads what the command line names, as classic scripts and ES modules that are ready to run.
import { lazy } from 'gyre:internal/lazy';
import { isModuleAfterAll } from 'gyre:internal/modules/compile';
import { readSource, resolvePath, toPath, toURL, withoutBOM } from 'gyre:internal/modules/files';
import {
  driveNow,
  evaluate,
  fetchDependencies,
  fetchGraph,
  plainRequest,
  registry,
  syncSupplier,
} from 'gyre:internal/modules/graph';
import { extensions } from 'gyre:internal/modules/host';
import { prepareLoaders } from 'gyre:internal/modules/main';
import { declaredFormat } from 'gyre:internal/modules/packages';
import { ModuleRecord } from 'gyre:internal/modules/record';
import { defaultResolve, workingURL } from 'gyre:internal/modules/resolve';
import { compileScript } from 'gyre:internal/modules/script';
import { flagValue, flagValues, launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import fs from 'gyre:node/fs';

const errors = lazy(() => import('gyre:browser/errors'));
const typescript = lazy(() => import('gyre:internal/modules/typescript'));

type Script = () => unknown;

function asScript(root: ModuleRecord): Script {
  return () => evaluate(root).catch((error) => errors().reportException(error));
}

/** Text is a classic script unless its format says otherwise, or only a module could hold it. */
function prepareText(text: string, name: string, format: string | undefined): Script {
  const path = resolvePath(process.cwd(), name);
  if (!format?.startsWith('module')) {
    try {
      extensions.noteSource?.(name, text);
      return compileScript(text, name);
    } catch (error) {
      if (format?.startsWith('commonjs') || !isModuleAfterAll(error, text, name)) throw error;
    }
  }
  const record = ModuleRecord.fromText(toURL(path), text);
  record.isMain = true;
  registry.set(record.url, record);
  return asScript(driveNow(fetchDependencies(syncSupplier(), record)));
}

function prepareEntry(): Script {
  const code = flagValue('--eval');
  const [given = '-'] = launch().arguments;
  if (code !== undefined) return prepareText(code, '[eval]', flagValue('--input-type'));
  if (given === '-') {
    const text = withoutBOM(fs.readFileSync(0, 'utf8') as string);
    return prepareText(text, '[stdin]', flagValue('--input-type'));
  }
  const path = toPath(defaultResolve(toURL(resolvePath(process.cwd(), given)), {}).url);
  const format = declaredFormat(path);
  const text = readSource(path);
  const typed = format?.endsWith('typescript');
  return prepareText(typed ? typescript().stripFile(text, path) : text, path, format);
}

/** Those of --import, then the entry. If any cannot be loaded, the one script throws why. */
export function prepareProgram(): Script[] {
  try {
    prepareLoaders();
    const imports = flagValues('--import').map((specifier) =>
      asScript(driveNow(fetchGraph(syncSupplier(), plainRequest(specifier), workingURL()))),
    );
    return [...imports, prepareEntry()];
  } catch (error) {
    return [() => errors().reportException(error)];
  }
}

// `require` of an ES module, which works unless something in its graph awaits at the top level.
import { lazy } from 'gyre:internal/lazy';
import {
  type CommonJSModule,
  loading,
  Module,
  requireCycle,
  requiredModules,
  requireStack,
} from 'gyre:internal/modules/commonjs';
import { failures } from 'gyre:internal/modules/errors';
import { shown, toURL } from 'gyre:internal/modules/files';
import {
  driveNow,
  fetchDependencies,
  instantiate,
  registry,
  syncSupplier,
} from 'gyre:internal/modules/graph';
import { Status } from 'gyre:internal/modules/host';
import { ModuleRecord } from 'gyre:internal/modules/record';
import * as native from 'gyre:native/modules';

const advice = lazy(() => import('gyre:internal/modules/advice'));
const entry = lazy(() => import('gyre:internal/modules/entry'));

/** V8 cannot enter a module that is being evaluated, nor can one see exports that are half made. */
function refuseCycles(root: ModuleRecord): void {
  const pending = new Set([root]);
  for (const record of pending) {
    if (record.status >= Status.evaluated) continue;
    record.dependencies?.forEach((dependency, index) => {
      const { specifier, sourcePhase } = record.requests[index];
      if (sourcePhase) return;
      const isCommonJS = dependency.format === 'commonjs';
      if (dependency.status === Status.evaluating) {
        throw failures.ERR_REQUIRE_CYCLE_MODULE(`import Module ${specifier}`, shown(record.url));
      }
      if (isCommonJS && Module._cache[shown(dependency.url)]?.loaded === false) {
        throw failures.ERR_REQUIRE_CYCLE_MODULE(
          `import CommonJS Module ${specifier}`,
          shown(record.url),
        );
      }
      pending.add(dependency);
    });
  }
}

function evaluateNow(record: ModuleRecord): Record<string, unknown> {
  // The failure is thrown below, and must not also count as an unhandled rejection.
  native.evaluate(record.handle).then(undefined, () => {});
  if (record.status !== Status.errored) return native.namespaceOf(record.handle);
  throw advice().explainEvaluationError(native.errorOf(record.handle), record.url);
}

const MARKED = 'export * from "m"; export { default } from "m"; export const __esModule = true;';
const marked = new WeakMap<ModuleRecord, object>();

/** Compiled code takes `default` for the default export only from an object with `__esModule`. */
function withMarker(record: ModuleRecord): object {
  const facade = ModuleRecord.fromText('gyre:required-module', MARKED);
  native.link(facade.handle, [record.handle]);
  native.instantiate(facade.handle);
  return evaluateNow(facade);
}

export function loadInto(module: CommonJSModule, filename: string, text: string): void {
  const url = toURL(filename);
  if (module === loading.main) {
    // The entry file has turned out to be an ES module, and may await.
    loading.main = undefined;
    delete Module._cache[filename];
    entry().runMainText(url, text);
    return;
  }
  const record = registry.getOrInsertComputed(url, () => ModuleRecord.fromText(url, text));
  if (record.status === Status.evaluating) throw requireCycle(filename, module.parent);
  requiredModules.add(module);
  driveNow(fetchDependencies(syncSupplier(), record));
  refuseCycles(record);
  instantiate(record);
  if (native.isGraphAsync(record.handle)) {
    throw failures.ERR_REQUIRE_ASYNC_MODULE(filename, requireStack(module.parent));
  }
  const namespace = evaluateNow(record);
  if ('module.exports' in namespace) module.exports = namespace['module.exports'];
  else if (!('default' in namespace) || '__esModule' in namespace) module.exports = namespace;
  else module.exports = marked.getOrInsertComputed(record, withMarker);
}

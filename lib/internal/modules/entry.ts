// Starts a program through the ES module loader, and watches its top-level await.
import { lazy } from 'gyre:internal/lazy';
import { toURL } from 'gyre:internal/modules/files';
import {
  driveNow,
  evaluate,
  type Fetch,
  fetchDependencies,
  fetchGraph,
  plainRequest,
  registry,
  type Supplier,
  syncSupplier,
} from 'gyre:internal/modules/graph';
import { extensions } from 'gyre:internal/modules/host';
import { ModuleRecord } from 'gyre:internal/modules/record';
import { workingURL } from 'gyre:internal/modules/resolve';
import { flagValues, hasFlag } from 'gyre:internal/options';
import { setUnsettledEntry } from 'gyre:internal/process/life';
import { process } from 'gyre:internal/process/process';
import { reportUncaught } from 'gyre:internal/uncaught';
import * as native from 'gyre:native/modules';

const asyncHooks = lazy(() => import('gyre:internal/modules/async-hooks'));

let awaited: ModuleRecord | undefined;
let preloaded = false;

function warnOfStalls(): void {
  if (awaited === undefined || hasFlag('--no-warnings')) return;
  for (const quote of native.stalledAwaits(awaited.handle)) {
    process.stderr.write(`Warning: Detected unsettled top-level await at ${quote}\n\n\n`);
  }
}

async function run(fetch: (supplier: Supplier) => Fetch<ModuleRecord>): Promise<void> {
  awaited = extensions.asyncHooks
    ? await asyncHooks().fetchThroughHooks(fetch, undefined)
    : driveNow(fetch(syncSupplier()));
  await evaluate(awaited);
}

/** Runs what --import names, and then `start`, all from the microtask queue. */
export async function afterImports(start: () => unknown): Promise<void> {
  setUnsettledEntry(warnOfStalls);
  try {
    await undefined;
    const specifiers = preloaded ? [] : flagValues('--import');
    preloaded = true;
    for (const specifier of specifiers) {
      await run((supplier) => fetchGraph(supplier, plainRequest(specifier), workingURL()));
    }
    await start();
    setUnsettledEntry(undefined);
  } catch (error) {
    setUnsettledEntry(undefined);
    reportUncaught(error, 'unhandledRejection');
  }
}

export function runMainURL(url: string): void {
  afterImports(() => run((supplier) => fetchGraph(supplier, plainRequest(url))));
}

export function importMain(path: string): void {
  runMainURL(toURL(path));
}

export function runMainText(url: string, text: string): void {
  Reflect.deleteProperty(process, 'mainModule');
  afterImports(() => {
    const record = ModuleRecord.fromText(url, text);
    record.isMain = true;
    registry.set(url, record);
    return run((supplier) => fetchDependencies(supplier, record));
  });
}

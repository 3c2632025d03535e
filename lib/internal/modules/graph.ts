// The ES module loader: fetches a graph, links it and evaluates it. Files are read synchronously,
// which is faster than a trip through the pool, so only hooks given to `register` make it wait.
import { tracingChannel } from 'gyre:internal/diagnostics/tracing';
import { lazy } from 'gyre:internal/lazy';
import { exposeExports } from 'gyre:internal/modules/builtin-records';
import { codeOf } from 'gyre:internal/modules/errors';
import { asURL, toURL } from 'gyre:internal/modules/files';
import { makeRecord } from 'gyre:internal/modules/formats';
import { type Attributes, extensions, Status } from 'gyre:internal/modules/host';
import { usesOnlyDefault } from 'gyre:internal/modules/import-syntax';
import { defaultLoad, type LoadContext, type Loaded } from 'gyre:internal/modules/load';
import { importConditions } from 'gyre:internal/modules/package-maps';
import type { ModuleRecord, Request } from 'gyre:internal/modules/record';
import {
  defaultResolve,
  type ResolveContext,
  type Resolved,
  workingURL,
} from 'gyre:internal/modules/resolve';
import * as native from 'gyre:native/modules';

const advice = lazy(() => import('gyre:internal/modules/advice'));
const asyncHooks = lazy(() => import('gyre:internal/modules/async-hooks'));
const hooks = lazy(() => import('gyre:internal/modules/hooks'));

/** Where modules come from. Each step may return a promise if whoever drives the fetch awaits it. */
export interface Supplier {
  resolve(specifier: string, context: ResolveContext): Resolved | Promise<Resolved>;
  load(url: string, context: LoadContext): Loaded | Promise<Loaded>;
}

/** Yields what a supplier returned, and is resumed with that, settled. */
export type Fetch<Result> = Generator<unknown, Result, unknown>;

const tracing = tracingChannel('module.import');

const PLAIN = { resolve: defaultResolve, load: defaultLoad };

export function syncSupplier(): typeof PLAIN {
  return extensions.hookCount > 0 ? hooks().importSupplier : PLAIN;
}

/** By URL, followed by the type if it was imported with one. */
export const registry = new Map<string, ModuleRecord>();

export function plainRequest(specifier: string): Request {
  return { specifier, attributes: Object.create(null), sourcePhase: false };
}

function* fetchOne(supplier: Supplier, request: Request, parentURL?: string): Fetch<ModuleRecord> {
  const conditions = importConditions();
  const context = { parentURL, importAttributes: request.attributes, conditions };
  const resolved = (yield supplier.resolve(request.specifier, context)) as Resolved;
  const { url, format } = resolved;
  const importAttributes = resolved.importAttributes ?? request.attributes;
  const key = Object.hasOwn(importAttributes, 'type') ? `${url}\0${importAttributes.type}` : url;
  if (!registry.has(key)) {
    const loaded = (yield supplier.load(url, { format, importAttributes, conditions })) as Loaded;
    // Another import may have loaded it during the wait.
    if (!registry.has(key)) {
      const record = makeRecord(url, loaded, parentURL === undefined);
      record.isMain = parentURL === undefined;
      registry.set(key, record);
    }
  }
  return registry.get(key) as ModuleRecord;
}

export function sourceObjectOf(record: ModuleRecord): object {
  if (record.sourceObject !== undefined) return record.sourceObject;
  throw new SyntaxError(`Source phase import object is not defined for module ${record.url}`);
}

function connect(record: ModuleRecord, dependencies: ModuleRecord[]): void {
  const links = record.requests.map((request, index) => {
    const dependency = dependencies[index];
    if (request.sourcePhase) return sourceObjectOf(dependency);
    if (dependency.format === 'builtin') exposeExports(dependency, record.text, request.specifier);
    return dependency.handle;
  });
  native.link(record.handle, links);
  record.dependencies = dependencies;
  record.text = undefined;
}

/** Fetches all that `root` needs. After a failure, another attempt takes up what is still missing. */
export function* fetchDependencies(supplier: Supplier, root: ModuleRecord): Fetch<ModuleRecord> {
  const queue = [root];
  const queued = new Set<ModuleRecord>().add(root);
  for (let next = 0; next < queue.length; next++) {
    const record = queue[next];
    const { requests } = record;
    if (record.status >= Status.linked) continue;
    if (record.dependencies === undefined) {
      const found: ModuleRecord[] = [];
      for (let i = 0; i < requests.length; i++) {
        const dependency = yield* fetchOne(supplier, requests[i], record.url);
        const wide = dependency.widen && !usesOnlyDefault(record.text ?? '', requests[i].specifier);
        found.push((wide && dependency.widen?.()) || dependency);
      }
      if (record.dependencies === undefined) connect(record, found);
    }
    record.dependencies?.forEach((dependency, index) => {
      if (requests[index].sourcePhase || queued.has(dependency)) return;
      queued.add(dependency);
      queue.push(dependency);
    });
  }
  return root;
}

export function* fetchGraph(
  supplier: Supplier,
  request: Request,
  parentURL?: string,
): Fetch<ModuleRecord> {
  const root = yield* fetchOne(supplier, request, parentURL);
  if (request.sourcePhase) return root;
  // Nobody is given the entry file's exports.
  return yield* fetchDependencies(
    supplier,
    parentURL === undefined ? root : (root.widen?.() ?? root),
  );
}

export function driveNow<Result>(fetch: Fetch<Result>): Result {
  let step = fetch.next();
  while (!step.done) step = fetch.next(step.value);
  return step.value;
}

export function instantiate(root: ModuleRecord): void {
  if (root.status >= Status.linked) return;
  try {
    native.instantiate(root.handle);
  } catch (error) {
    throw advice().explainLinkError(error, registry);
  }
}

/** Links and runs a graph that has been fetched. */
export function evaluate(root: ModuleRecord): Promise<void> {
  instantiate(root);
  exposeExports(root);
  return native.evaluate(root.handle).then(undefined, (error: unknown) => {
    throw advice().explainEvaluationError(error, root.url);
  });
}

// Node's import() runs a module after four turns of the microtask queue and settles six turns
// later. Programs that race it with other promises see the same order here.
const TURNS_BEFORE = 5;
const TURNS_AFTER = 3;

export async function importModule(
  request: Request,
  parentURL: string | undefined,
): Promise<unknown> {
  for (let turn = 0; turn < TURNS_BEFORE; turn++) await undefined;
  const root = extensions.asyncHooks
    ? await asyncHooks().fetchThroughHooks(
        (supplier) => fetchGraph(supplier, request, parentURL),
        parentURL,
      )
    : driveNow(fetchGraph(syncSupplier(), request, parentURL));
  if (request.sourcePhase) return sourceObjectOf(root);
  await evaluate(root);
  for (let turn = 0; turn < TURNS_AFTER; turn++) await undefined;
  return native.namespaceOf(root.handle);
}

/** `referrer` is the name that the importing code was compiled under. */
export function importDynamically(
  specifier: string,
  referrer: unknown,
  attributes: Attributes,
  sourcePhase: boolean,
): Promise<unknown> {
  const name = typeof referrer === 'string' ? referrer : '';
  const parentURL = name[0] === '/' ? toURL(name) : (asURL(name) ?? workingURL());
  const run = (): Promise<unknown> =>
    importModule({ specifier, attributes, sourcePhase }, parentURL);
  const trace: object = { parentURL, url: specifier };
  return tracing.hasSubscribers ? tracing.tracePromise(run, trace) : run();
}

/** `import.meta.resolve`, for which the file need not exist. */
export function resolveOnly(specifier: string, parentURL: string): string {
  const context = {
    parentURL,
    importAttributes: Object.create(null),
    conditions: importConditions(),
  };
  try {
    return syncSupplier().resolve(specifier, context).url;
  } catch (error) {
    const code = codeOf(error);
    const absent = code === 'ERR_MODULE_NOT_FOUND' || code === 'ERR_UNSUPPORTED_DIR_IMPORT';
    if (absent && Object.hasOwn(error as object, 'url')) return (error as { url: string }).url;
    throw error;
  }
}

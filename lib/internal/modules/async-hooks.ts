// `module.register`: asynchronous hooks for `import`. Node gives them a thread; here they run on
// the program's, and imports wait until they are ready.
import { lazy } from 'gyre:internal/lazy';
import { failures } from 'gyre:internal/modules/errors';
import {
  evaluate,
  type Fetch,
  fetchGraph,
  plainRequest,
  type Supplier,
  syncSupplier,
} from 'gyre:internal/modules/graph';
import { checkResult, type Hooks, loadForHooks, type Step } from 'gyre:internal/modules/hooks';
import { extensions } from 'gyre:internal/modules/host';
import type { LoadContext, Loaded } from 'gyre:internal/modules/load';
import type { ModuleRecord } from 'gyre:internal/modules/record';
import { reportUncaught } from 'gyre:internal/uncaught';
import * as native from 'gyre:native/modules';

const ports = lazy(() => import('gyre:internal/messaging/port'));

interface HookModule extends Hooks {
  initialize?(data: unknown): unknown;
}

interface Options {
  parentURL?: unknown;
  data?: unknown;
  transferList?: unknown[];
}

const registered: HookModule[] = [];
let ready: Promise<void> = Promise.resolve();
let unready = 0;

/** The hooks' own modules, whose imports would otherwise wait for themselves. */
const ownURLs = new Set<string | undefined>();

async function runChain<Context extends object, Result>(
  step: Step,
  subject: string,
  context: Context,
  last: (subject: string, context: Context) => Result,
): Promise<Result> {
  const chain = registered.flatMap((hooks) => hooks[step] ?? []);
  const shared = { ...context };
  let complete = false;
  async function call(index: number, given: string, changes?: object): Promise<unknown> {
    Object.assign(shared, changes);
    if (index < 0) {
      complete = true;
      return last(given, shared);
    }
    const hook = chain[index];
    const result = await hook(given, shared, (next, further) => call(index - 1, next, further));
    complete ||= Object(result).shortCircuit === true;
    return result;
  }
  const result = await call(chain.length - 1, subject);
  if (!complete) throw failures.ERR_LOADER_CHAIN_INCOMPLETE(step);
  checkResult(step, result);
  return result as Result;
}

/** CommonJS that a hook leaves alone has no source, and is read by `require`. */
function loadLast(url: string, context: LoadContext): Loaded {
  const loaded =
    extensions.hookCount > 0 ? syncSupplier().load(url, context) : loadForHooks(url, context);
  return loaded.format === 'commonjs' && extensions.hookCount === 0
    ? { ...loaded, source: null }
    : loaded;
}

const supplier: Supplier = {
  resolve: (specifier, context) => runChain('resolve', specifier, context, syncSupplier().resolve),
  load(url, context) {
    if (unready > 0) ownURLs.add(url);
    return runChain('load', url, context, loadLast);
  },
};

async function drive(fetch: Fetch<ModuleRecord>): Promise<ModuleRecord> {
  let step = fetch.next();
  while (!step.done) step = fetch.next(await step.value);
  return step.value;
}

export async function fetchThroughHooks(
  start: (supplier: Supplier) => Fetch<ModuleRecord>,
  parentURL: string | undefined,
): Promise<ModuleRecord> {
  while (unready > 0 && !ownURLs.has(parentURL)) await ready;
  return drive(start(supplier));
}

async function install(specifier: string, parentURL: string, data: unknown): Promise<void> {
  try {
    const record = await drive(fetchGraph(supplier, plainRequest(specifier), parentURL));
    await evaluate(record);
    const hooks = native.namespaceOf(record.handle) as HookModule;
    await hooks.initialize?.(data);
    registered.push(hooks);
  } catch (error) {
    reportUncaught(error);
  } finally {
    unready--;
  }
}

export function register(specifier: unknown, parent?: unknown, options?: Options): void {
  const isOptions = typeof parent === 'object' && parent !== null && !('href' in parent);
  const {
    parentURL = isOptions ? undefined : parent,
    data,
    transferList,
  } = (isOptions ? parent : (options ?? {})) as Options;
  // On the hooks' thread, a port that they listen on would not keep the program running.
  for (const item of transferList ?? []) {
    if (ports().isMessagePort(item)) ports().handleOf(item).sendToBackground();
  }
  extensions.asyncHooks = true;
  unready++;
  ready = ready.then(() => install(`${specifier}`, `${parentURL ?? 'data:'}`, data));
}

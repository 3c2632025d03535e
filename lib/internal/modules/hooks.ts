// `module.registerHooks`: chains of resolve and load hooks, the latest first.
import * as check from 'gyre:internal/check';
import { failures } from 'gyre:internal/modules/errors';
import { extensions } from 'gyre:internal/modules/host';
import { defaultLoad, type LoadContext, type Loaded, toBytes } from 'gyre:internal/modules/load';
import { defaultResolve, type ResolveContext, type Resolved } from 'gyre:internal/modules/resolve';
import { isAnyArrayBuffer } from 'gyre:internal/util/types';

export type Step = 'resolve' | 'load';
export type Next = (subject: string, context?: object) => unknown;
export type Hook = (subject: string, context: object, next: Next) => unknown;
export type Hooks = { readonly [step in Step]?: Hook | undefined };

let registered: readonly Hooks[] = [];

function setRegistered(hooks: readonly Hooks[]): void {
  registered = hooks;
  extensions.hookCount = hooks.length;
}

class ModuleHooks implements Hooks {
  readonly resolve: Hook | undefined;
  readonly load: Hook | undefined;

  constructor({ resolve, load }: Hooks) {
    this.resolve = resolve === undefined ? undefined : check.func('hooks.resolve', resolve);
    this.load = load === undefined ? undefined : check.func('hooks.load', load);
  }

  deregister(): void {
    setRegistered(registered.filter((hooks) => hooks !== this));
  }

  [Symbol.dispose](): void {
    this.deregister();
  }
}

export function registerHooks(hooks: Hooks): ModuleHooks {
  const added = new ModuleHooks(check.object('hooks', hooks));
  setRegistered([...registered, added]);
  return added;
}

function isContent(source: unknown): boolean {
  return typeof source === 'string' || ArrayBuffer.isView(source) || isAnyArrayBuffer(source);
}

export function checkResult(step: Step, result: unknown): void {
  const { url, format, source, importAttributes } = Object(result) as Resolved & Loaded;
  const refuse = (wanted: string, property: string, value: unknown): never => {
    throw failures.ERR_INVALID_RETURN_PROPERTY_VALUE(wanted, step, property, value);
  };
  if (step === 'resolve') {
    if (typeof url !== 'string') refuse('a URL string', 'url', url);
    if (typeof (importAttributes ?? {}) !== 'object')
      refuse('an object', 'importAttributes', importAttributes);
  } else if (!isContent(source)) {
    const optional = format === 'builtin' || format === 'commonjs' || format === 'addon';
    if (!optional || (source ?? null) !== null) {
      refuse('a string, an ArrayBuffer, or a TypedArray', 'source', source);
    }
  }
  if (typeof (format ?? '') !== 'string') refuse('a string', 'format', format);
}

/** Runs the registered hooks for one step, down to `last`. */
export function runHooks<Context extends object, Result>(
  step: Step,
  subject: string,
  context: Context,
  last: (subject: string, context: Context) => Result,
): Result {
  const chain = registered.flatMap((hooks) => hooks[step] ?? []);
  const shared = { ...context };
  let complete = false;
  function call(index: number, given: string, changes?: object): unknown {
    Object.assign(shared, changes);
    if (index < 0) {
      complete = true;
      return last(given, shared);
    }
    const hook = chain[index];
    const result = hook(given, shared, (next, further) => call(index - 1, next, further));
    const { shortCircuit } = Object(result) as { shortCircuit?: unknown };
    complete ||= Boolean(shortCircuit);
    if (!complete)
      throw failures.ERR_INVALID_RETURN_PROPERTY_VALUE('true', step, 'shortCircuit', shortCircuit);
    checkResult(step, result);
    return result;
  }
  return call(chain.length - 1, subject) as Result;
}

/** Hooks are given an ES module's source as bytes. */
export function loadForHooks(url: string, context: Partial<LoadContext>): Loaded {
  const { format, source } = defaultLoad(url, context);
  return {
    format,
    responseURL: url,
    source: source === null || source === undefined ? null : toBytes(source),
  };
}

export const importSupplier = {
  resolve: (specifier: string, context: Partial<ResolveContext>): Resolved =>
    runHooks('resolve', specifier, context, defaultResolve),
  load: (url: string, context: Partial<LoadContext>): Loaded =>
    runHooks('load', url, context, loadForHooks),
};

// Contexts: separate sets of the language's globals.
import * as check from 'gyre:internal/check';
import { warnExperimental } from 'gyre:internal/modules/host';
import { checkSandbox, contexts, DONT_CONTEXTIFY } from 'gyre:internal/vm/options';
import * as native from 'gyre:native/vm';

export interface ContextOptions {
  name?: string;
  origin?: string;
  codeGeneration?: { strings?: boolean; wasm?: boolean };
  microtaskMode?: string;
}

export function isContext(object: unknown): boolean {
  return contexts.has(checkSandbox('object', object));
}

export function createContext(sandbox: unknown = {}, options: ContextOptions = {}): object {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox as object;
  const {
    name = '',
    origin = '',
    codeGeneration = {},
    microtaskMode,
  } = check.object('options', options);
  check.string('options.name', name);
  check.string('options.origin', origin);
  const { strings = true, wasm = true } = check.object('options.codeGeneration', codeGeneration);
  const handle = native.makeContext(
    sandbox === DONT_CONTEXTIFY ? undefined : (sandbox as object),
    check.boolean('options.codeGeneration.strings', strings),
    check.boolean('options.codeGeneration.wasm', wasm),
    check.oneOf('options.microtaskMode', microtaskMode, ['afterEvaluate', undefined]) !== undefined,
  );
  const context = sandbox === DONT_CONTEXTIFY ? native.globalOf(handle) : (sandbox as object);
  contexts.set(context, handle);
  return context;
}

export function measureMemory(
  options: { mode?: string; execution?: string } = {},
): Promise<unknown> {
  warnExperimental('vm.measureMemory');
  const { mode = 'summary', execution = 'default' } = check.object('options', options);
  return native.measureMemory(
    check.oneOf('options.mode', mode, ['summary', 'detailed']) === 'detailed',
    check.oneOf('options.execution', execution, ['default', 'eager']) === 'eager',
  );
}

export interface NewContextOptions {
  contextName?: string;
  contextOrigin?: string;
  contextCodeGeneration?: ContextOptions['codeGeneration'];
  microtaskMode?: string;
}

/** For `runInNewContext`, whose options have other names. */
export function createContextToRun(sandbox: unknown, options?: NewContextOptions): object {
  const {
    contextName = '',
    contextOrigin = '',
    contextCodeGeneration = {},
    microtaskMode,
  } = options ?? {};
  return createContext(sandbox, {
    name: check.string('options.contextName', contextName),
    origin: check.string('options.contextOrigin', contextOrigin),
    codeGeneration: check.object('options.contextCodeGeneration', contextCodeGeneration),
    microtaskMode,
  });
}

// ES modules that a program compiles, links and evaluates by itself.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import {
  type Attributes,
  type ModuleHandle,
  type ModuleOwner,
  Status,
  toAttributes,
  warnExperimental,
} from 'gyre:internal/modules/host';
import { customInspect } from 'gyre:internal/util/inspect/options';
import {
  type CompileOptions,
  type ContextHandle,
  contexts,
  importerFor,
  inputOf,
  limitsOf,
  type RunOptions,
  vmErrors,
} from 'gyre:internal/vm/options';
import * as native from 'gyre:native/modules';
import * as vm from 'gyre:native/vm';

interface ModuleRequest {
  readonly specifier: string;
  readonly attributes: Attributes;
  readonly phase: 'source' | 'evaluation';
}

interface ModuleOptions {
  context?: object;
  identifier?: string;
}

type Linker = (
  specifier: string,
  referrer: Module,
  extra: { attributes: Attributes; assert: Attributes },
) => unknown;

/** What the three classes share, and programs do not see. */
interface Inner extends ModuleOwner {
  readonly identifier: string;
  readonly context: object | undefined;
  readonly realm: ContextHandle | undefined;
  handle: ModuleHandle;
  requests: readonly ModuleRequest[];
  /** Whether its requests have been handed to a linker. */
  claimed: boolean;
  linking: boolean;
  linkFailure?: { error: unknown };
}

const STATUS_NAMES = ['unlinked', 'linking', 'linked', 'evaluating', 'evaluated', 'errored'];
const inners = new WeakMap<object, Inner>();
const counts = new WeakMap<object, number>();

function innerOf(module: unknown): Inner {
  const inner = inners.get(module as object);
  if (inner === undefined) throw errors.ERR_INVALID_THIS('Module');
  return inner;
}

function nextIdentifier(scope: object): string {
  const count = counts.get(scope) ?? 0;
  counts.set(scope, count + 1);
  return `vm:module(${count})`;
}

function checkLinkable(module: Module, found: unknown, specifier: string): Module {
  if (!inners.has(found as object)) throw vmErrors.ERR_VM_MODULE_NOT_MODULE();
  const dependency = found as Module;
  if (dependency.context !== module.context) throw vmErrors.ERR_VM_MODULE_DIFFERENT_CONTEXT();
  if (dependency.status !== 'errored') return dependency;
  const error = vmErrors.ERR_VM_MODULE_LINK_FAILURE(
    `request for '${specifier}' resolved to an errored module`,
  );
  throw Object.assign(error, { cause: dependency.error });
}

async function linkGraph(module: Module, linker: Linker): Promise<void> {
  const inner = innerOf(module);
  inner.claimed = inner.linking = true;
  const linkOne = async ({ specifier, attributes }: ModuleRequest): Promise<ModuleHandle> => {
    const found = await linker(specifier, module, { attributes, assert: attributes });
    const dependency = checkLinkable(module, found, specifier);
    if (!innerOf(dependency).claimed) await linkGraph(dependency, linker);
    return innerOf(dependency).handle;
  };
  try {
    native.link(inner.handle, await Promise.all(inner.requests.map(linkOne)));
  } catch (error) {
    inner.linkFailure = { error };
    throw error;
  } finally {
    inner.linking = false;
  }
}

export class Module {
  constructor(options: ModuleOptions) {
    if (new.target === Module) throw new TypeError('Module is not a constructor');
    warnExperimental('VM Modules');
    const { context, identifier } = check.object('options', options);
    const realm =
      context === undefined ? undefined : contexts.get(check.object('context', context));
    if (context !== undefined && realm === undefined) {
      throw errors.ERR_INVALID_ARG_TYPE('options.context', 'vm.Context', context);
    }
    if (identifier !== undefined) check.string('options.identifier', identifier);
    const inner: Partial<Inner> = {
      identifier: identifier ?? nextIdentifier(context ?? globalThis),
      context,
      realm,
      requests: [],
      claimed: false,
      linking: false,
      initializeMeta() {},
    };
    inners.set(this, inner as Inner);
  }

  get identifier(): string {
    return innerOf(this).identifier;
  }

  get context(): object | undefined {
    return innerOf(this).context;
  }

  get status(): string {
    const { handle, linking, linkFailure } = innerOf(this);
    return linkFailure ? 'errored' : linking ? 'linking' : STATUS_NAMES[native.statusOf(handle)];
  }

  get namespace(): object {
    const { handle } = innerOf(this);
    if (native.statusOf(handle) >= Status.linked) return native.namespaceOf(handle);
    throw vmErrors.ERR_VM_MODULE_STATUS('must not be unlinked or linking');
  }

  get error(): unknown {
    const { handle, linkFailure } = innerOf(this);
    if (this.status !== 'errored') throw vmErrors.ERR_VM_MODULE_STATUS('must be errored');
    return linkFailure ? linkFailure.error : native.errorOf(handle);
  }

  async link(linker: Linker): Promise<void> {
    const { handle } = innerOf(this);
    check.func('linker', linker);
    if (this.status === 'linked') throw vmErrors.ERR_VM_MODULE_ALREADY_LINKED();
    if (this.status !== 'unlinked') throw vmErrors.ERR_VM_MODULE_STATUS('must be unlinked');
    await linkGraph(this, linker);
    native.instantiate(handle);
  }

  async evaluate(options?: RunOptions): Promise<void> {
    const { handle, realm } = innerOf(this);
    const limits = { ...limitsOf(options), displayErrors: false };
    const status = native.statusOf(handle);
    if (status < Status.linked || status === Status.evaluating) {
      throw vmErrors.ERR_VM_MODULE_STATUS('must be one of linked, evaluated, or errored');
    }
    // After a timeout, V8's promise for the module never settles.
    if (status === Status.errored) throw native.errorOf(handle);
    await vm.runFunction(() => native.evaluate(handle), realm, limits);
  }

  [customInspect](
    depth: number,
    options: object,
    inspect: (value: unknown, options: object) => string,
  ): unknown {
    if (depth < 0) return this;
    const { status, identifier, context } = this;
    return `${this.constructor.name} ${inspect({ status, identifier, context }, options)}`;
  }
}

function toRequest(request: ReturnType<typeof native.requestsOf>[number]): ModuleRequest {
  const attributes = Object.freeze(toAttributes(request.attributes));
  const phase = request.sourcePhase ? 'source' : 'evaluation';
  return Object.freeze(
    Object.assign(Object.create(null), { specifier: request.specifier, attributes, phase }),
  );
}

export class SourceTextModule extends Module {
  constructor(
    code: string,
    options: ModuleOptions &
      CompileOptions & { initializeImportMeta?(meta: object, module: Module): void } = {},
  ) {
    check.string('sourceText', code);
    super(options);
    const inner = innerOf(this);
    const { initializeImportMeta, importModuleDynamically } = options;
    if (initializeImportMeta !== undefined) {
      check.func('options.initializeImportMeta', initializeImportMeta);
      inner.initializeMeta = (meta) => initializeImportMeta(meta, this);
    }
    // While the module's code lives, it holds this symbol, and so the module: import.meta needs it.
    const importer = importerFor(importModuleDynamically ?? refuseImport, () => this);
    const input = inputOf(code, { ...options, filename: inner.identifier }, '');
    const [handle, rejected] = native.compileModule(inner, { ...input, importer }, inner.realm);
    if (rejected) throw vmErrors.ERR_VM_MODULE_CACHED_DATA_REJECTED();
    inner.handle = handle;
    inner.requests = Object.freeze(native.requestsOf(handle).map(toRequest));
  }

  get moduleRequests(): readonly ModuleRequest[] {
    return innerOf(this).requests;
  }

  get dependencySpecifiers(): readonly string[] {
    return Object.freeze(this.moduleRequests.map(({ specifier }) => specifier));
  }

  linkRequests(modules: Module[]): void {
    const inner = innerOf(this);
    if (this.status !== 'unlinked') throw vmErrors.ERR_VM_MODULE_STATUS('must be unlinked');
    if (check.array('modules', modules).length !== inner.requests.length) {
      const message = 'Modules to be linked must match the number of module requests';
      throw vmErrors.ERR_MODULE_LINK_MISMATCH(message);
    }
    const linked = inner.requests.map(({ specifier }, i) =>
      checkLinkable(this, modules[i], specifier),
    );
    native.link(
      inner.handle,
      linked.map((module) => innerOf(module).handle),
    );
    inner.claimed = true;
  }

  instantiate(): void {
    if (this.status !== 'unlinked') throw vmErrors.ERR_VM_MODULE_STATUS('must be unlinked');
    native.instantiate(innerOf(this).handle);
  }

  hasTopLevelAwait(): boolean {
    return native.hasTopLevelAwait(innerOf(this).handle);
  }

  hasAsyncGraph(): boolean {
    return native.isGraphAsync(innerOf(this).handle);
  }

  createCachedData(): Uint8Array {
    const { handle } = innerOf(this);
    if (native.statusOf(handle) >= Status.evaluating)
      throw vmErrors.ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA();
    return Buffer.from(native.moduleCache(handle));
  }
}

function refuseImport(): never {
  throw vmErrors.ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING();
}

export class SyntheticModule extends Module {
  readonly #names: string[];

  constructor(
    exportNames: string[],
    evaluate: (this: SyntheticModule) => void,
    options: ModuleOptions = {},
  ) {
    if (
      !Array.isArray(exportNames) ||
      Array.from(exportNames).some((name) => typeof name !== 'string')
    ) {
      throw errors.ERR_INVALID_ARG_TYPE('exportNames', 'Array of unique strings', exportNames);
    }
    const names = [...exportNames];
    const twice = names.find((name, index) => names.indexOf(name) !== index);
    if (twice !== undefined)
      throw errors.ERR_INVALID_ARG_VALUE(`exportNames.${twice}`, twice, 'is duplicated');
    check.func('evaluateCallback', evaluate);
    super(options);
    this.#names = names;
    const inner = innerOf(this);
    inner.evaluateSynthetic = () => evaluate.call(this);
    inner.handle = native.makeSynthetic(inner, inner.identifier, names, inner.realm);
    inner.claimed = true;
    native.instantiate(inner.handle);
  }

  /** It imports nothing, and is linked from the start. */
  override async link(): Promise<void> {}

  setExport(name: string, value: unknown): void {
    if (!this.#names.includes(check.string('name', name))) {
      throw new ReferenceError(`Export '${name}' is not defined in module`);
    }
    native.setExport(innerOf(this).handle, name, value);
  }
}

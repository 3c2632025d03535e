// Scripts and functions compiled from a program's own strings.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { createContextToRun, type NewContextOptions } from 'gyre:internal/vm/context';
import {
  type CompileOptions,
  type ContextHandle,
  contextOf,
  contexts,
  importerFor,
  inputOf,
  limitsOf,
  type RunOptions,
} from 'gyre:internal/vm/options';
import * as modules from 'gyre:native/modules';
import * as native from 'gyre:native/vm';

type Options = CompileOptions & RunOptions & NewContextOptions;

interface CacheReport {
  cachedDataRejected?: boolean;
  cachedDataProduced?: boolean;
  cachedData?: Uint8Array;
}

function wantsCache({ produceCachedData = false }: CompileOptions): boolean {
  return check.boolean('options.produceCachedData', produceCachedData);
}

function produced(cache: ArrayBuffer): CacheReport {
  return { cachedData: Buffer.from(cache), cachedDataProduced: cache.byteLength > 0 };
}

const named = (options: Options | string): Options =>
  typeof options === 'string' ? { filename: options } : options;

/** Where the script under construction is parsed, and so whose SyntaxError it throws. */
const parsedIn = Symbol('parsedIn');

export class Script implements CacheReport {
  readonly #handle: ReturnType<typeof native.compileScript>[0];
  declare sourceMapURL: string | undefined;
  declare cachedDataRejected?: boolean;

  constructor(code: unknown, given: (Options & { [parsedIn]?: ContextHandle }) | string = {}) {
    const text = `${code}`;
    const options: Exclude<typeof given, string> = check.object('options', named(given));
    const input = inputOf(text, options, 'evalmachine.<anonymous>');
    const produce = wantsCache(options);
    const importer = importerFor(options.importModuleDynamically, () => this);
    const [handle, rejected] = native.compileScript({ ...input, importer }, options[parsedIn]);
    this.#handle = handle;
    if (input.cache !== undefined) this.cachedDataRejected = rejected;
    else if (produce) Object.assign(this, produced(native.scriptCache(handle)));
    this.sourceMapURL = native.sourceMapURL(handle);
  }

  createCachedData(): Uint8Array {
    return Buffer.from(native.scriptCache(this.#handle));
  }

  runInThisContext(options?: RunOptions): unknown {
    return native.runScript(this.#handle, undefined, limitsOf(options));
  }

  runInContext(context: unknown, options?: RunOptions): unknown {
    return native.runScript(this.#handle, contextOf(context), limitsOf(options));
  }

  runInNewContext(sandbox?: unknown, options?: Options): unknown {
    return this.runInContext(createContextToRun(sandbox, options), options);
  }
}

export function createScript(code: unknown, options?: Options | string): Script {
  return new Script(code, options);
}

export function runInThisContext(code: unknown, options: Options | string = {}): unknown {
  return new Script(code, options).runInThisContext(named(options));
}

export function runInContext(
  code: unknown,
  context: unknown,
  given: Options | string = {},
): unknown {
  const options = { ...named(given), [parsedIn]: contextOf(context) };
  return new Script(code, options).runInContext(context, options);
}

export function runInNewContext(
  code: unknown,
  sandbox?: unknown,
  options: Options | string = {},
): unknown {
  return runInContext(code, createContextToRun(sandbox, named(options)), options);
}

export function compileFunction(
  code: string,
  params: string[] = [],
  options: CompileOptions & { parsingContext?: object; contextExtensions?: object[] } = {},
): unknown {
  check.string('code', code);
  const parameters = check.strings('params', params);
  const { parsingContext, contextExtensions = [] } = check.object('options', options);
  const input = inputOf(code, options, '');
  const produce = wantsCache(options);
  const realm = parsingContext === undefined ? undefined : contexts.get(parsingContext);
  if (parsingContext !== undefined && realm === undefined) {
    throw errors.ERR_INVALID_ARG_TYPE('options.parsingContext', 'Context', parsingContext);
  }
  const scopes = Array.from(
    check.array('options.contextExtensions', contextExtensions),
    (scope, index) => check.object(`options.contextExtensions[${index}]`, scope),
  );
  const importer: symbol | undefined = importerFor(options.importModuleDynamically, () => compiled);
  const [compiled, rejected] = modules.compileFunction(
    { ...input, importer },
    parameters,
    realm,
    scopes,
  );
  if (input.cache !== undefined) return Object.assign(compiled, { cachedDataRejected: rejected });
  return produce ? Object.assign(compiled, produced(modules.functionCache(compiled))) : compiled;
}

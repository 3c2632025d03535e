// process.dlopen. V8 comes to gyre inside Node's shared library, so libuv and Node's C++ are in the
// process too, never started. An add-on must not reach them, and so its imports are read first.
import { type Lookups, lookupsOf } from 'gyre:internal/addons/elf';
import { hooks } from 'gyre:internal/addons/hooks';
import { Buffer } from 'gyre:internal/buffer/buffer';
import { defineErrors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { resolvePath, toURL } from 'gyre:internal/modules/files';
import { flagValue, hasFlag } from 'gyre:internal/options';
import { dlopen as modes } from 'gyre:internal/os/constants';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/napi';

const errors = defineErrors({
  ERR_DLOPEN_DISABLED: [Error, (why: string) => `Cannot load native addon because ${why}.`],
  ERR_DLOPEN_FAILED: [Error, (message: string) => message],
  ERR_MISSING_ARGS: [TypeError, () => 'process.dlopen needs at least 2 arguments'],
  ERR_INVALID_ARG_TYPE: [TypeError, (message: string) => message],
});

/** By the start of a symbol. In a C++ name, the outermost namespace comes first. */
const FOREIGN: [pattern: RegExp, owner: string][] = [
  [/^uv_/, 'libuv'],
  [/^_Z[A-Z]*(2v8|5cppgc)/, "V8's C++ API"],
  [/^(_Z[A-Z]*4node|node_module_register$)/, "Node's C++ API"],
];

function foreignOwner(symbol: string): string | undefined {
  const owner = FOREIGN.find(([pattern]) => pattern.test(symbol))?.[1];
  return owner ?? (native.bindsToNode(symbol) ? "Node's internals" : undefined);
}

/** `library` is the add-on's own file, or one that it has brought in. */
function checkImports(addon: string, library: string): Lookups | undefined {
  let lookups: Lookups | undefined;
  try {
    lookups = lookupsOf(library);
  } catch (error) {
    throw errors.ERR_DLOPEN_FAILED(`${library}: ${(error as Error).message}`);
  }
  const byOwner = Map.groupBy(lookups?.imported.toSorted() ?? [], foreignOwner);
  byOwner.delete(undefined);
  if (byOwner.size === 0) return lookups;
  const needs = [...byOwner].map(
    ([owner, [first, ...rest]]) =>
      `${owner} (${first}${rest.length > 0 ? ` and ${rest.length} more` : ''})`,
  );
  const user = library === addon ? 'it' : `its library ${library}`;
  throw errors.ERR_DLOPEN_FAILED(
    `${addon}: gyre loads only add-ons that keep to Node-API, and ${user} uses ${needs.join(' and ')} directly`,
  );
}

const connect = once(() => native.connect(hooks, Buffer.prototype));

function open(path: string, flags: number): ReturnType<typeof native.open> {
  // An add-on with its own copy of, say, libuv or llhttp must get that one.
  const ownFirst = checkImports(path, path)?.replaceable.some(foreignOwner);
  const library = native.open(path, ownFirst ? flags | modes.RTLD_DEEPBIND : flags);
  // Only the loader knows where the add-on's libraries are. None of their code has been called yet,
  // but for static constructors.
  for (const other of native.librariesOf(library)) checkImports(path, other);
  return library;
}

export function dlopen(
  module: { exports: unknown },
  filename: string,
  flags: number = modes.RTLD_LAZY,
): void {
  if (hasFlag('--no-addons')) throw errors.ERR_DLOPEN_DISABLED('loading addons is disabled');
  if (flagValue('--host') === 'browser')
    throw errors.ERR_DLOPEN_DISABLED('add-ons belong to the Node host');
  if (arguments.length < 2) throw errors.ERR_MISSING_ARGS();
  if (typeof flags !== 'number')
    throw errors.ERR_INVALID_ARG_TYPE('flag argument must be an integer.');
  const { exports } = module;
  // A bare name would be searched for, and so escape the check.
  const path = resolvePath(process.cwd(), `${filename}`);
  if (path.includes('\0'))
    throw errors.ERR_DLOPEN_FAILED('The path of an add-on cannot hold a null byte');
  connect();
  const result = native.start(open(path, flags | 0), toURL(path), exports);
  if (result !== exports) module.exports = result;
}

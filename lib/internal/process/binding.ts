// process.binding, for the few internals that old packages still read.
import { builtinNames } from 'gyre:internal/builtins';
import { errors } from 'gyre:internal/errors';
import fs from 'gyre:node/fs';
import os from 'gyre:node/os';
import util from 'gyre:node/util';

const BINDINGS: Record<string, () => object> = {
  constants: () => ({ os: os.constants, fs: fs.constants }),
  // Read for its keys, as a list of the built-in modules.
  natives: () => Object.fromEntries(builtinNames().map((name) => [name, ''])),
  util: () => ({ ...util.types }),
  uv() {
    const names = [...util.getSystemErrorMap()].map(([errno, [name]]) => [`UV_${name}`, errno]);
    return {
      errname: util.getSystemErrorName,
      getErrorMap: util.getSystemErrorMap,
      ...Object.fromEntries(names),
    };
  },
};

export function binding(name: string): object {
  if (!Object.hasOwn(BINDINGS, name)) throw errors.ERR_GYRE_NOT_BUILT(`process.binding('${name}')`);
  return BINDINGS[name]();
}

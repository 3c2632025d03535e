// node:repl
import { builtinNames } from 'gyre:internal/builtins';
import { isValidSyntax, Recoverable } from 'gyre:internal/repl/evaluate';
import {
  type Options,
  REPL_MODE_SLOPPY,
  REPL_MODE_STRICT,
  REPLServer,
  writer,
} from 'gyre:internal/repl/server';

export default {
  start: (options?: Options | string) => new REPLServer(options),
  writer,
  REPLServer,
  REPL_MODE_SLOPPY,
  REPL_MODE_STRICT,
  Recoverable,
  isValidSyntax,
  builtinModules: builtinNames().filter((name) => !/^_|:/.test(name)),
};

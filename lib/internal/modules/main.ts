// Runs what the command line names: a file, a string, standard input, the REPL or the tests.
import { lazy } from 'gyre:internal/lazy';
import { Module } from 'gyre:internal/modules/commonjs';
import { failures } from 'gyre:internal/modules/errors';
import { resolvePath } from 'gyre:internal/modules/files';
import { flagValue, flagValues, hasFlag, launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';

const asyncHooks = lazy(() => import('gyre:internal/modules/async-hooks'));
const browser = lazy(() => import('gyre:browser/main'));
const compare = lazy(() => import('gyre:compare/command'));
const comparison = lazy(() => import('gyre:compare/in-node'));
const resolver = lazy(() => import('gyre:internal/modules/resolve'));
const compileCache = lazy(() => import('gyre:internal/modules/compile-cache'));
const input = lazy(() => import('gyre:internal/modules/input'));
const sourceMaps = lazy(() => import('gyre:internal/modules/source-maps'));
const tests = lazy(() => import('gyre:internal/test/command'));

/** What must come before any of the program's code, in a worker too. */
export function prepareLoaders(): void {
  if (hasFlag('--enable-source-maps')) {
    sourceMaps().setSourceMapsSupport(true, { nodeModules: true, generatedCode: true });
  }
  if (process.env.NODE_COMPILE_CACHE) compileCache().enableCompileCache();
  if (hasFlag('--require')) Module._preloadModules(flagValues('--require'));
  for (const specifier of flagValues('--experimental-loader'))
    asyncHooks().register(specifier, resolver().workingURL());
}

export function runMain(): void {
  if (hasFlag('--test')) {
    tests().runTestCommand();
    return;
  }
  if (launch().command === 'compare' && !hasFlag('--timeline')) {
    compare().runCompareCommand();
    return;
  }
  if (flagValue('--host') === 'browser') {
    browser().runInBrowser();
    return;
  }
  if (launch().command === 'compare') comparison().recordNode();
  const first = launch().arguments[0];
  const hasFile = first !== undefined && first !== '-' && !hasFlag('--eval');
  if (hasFile) process.argv[1] = resolvePath(first[0] === '/' ? '/' : process.cwd(), first);
  prepareLoaders();
  if (!hasFile) input().runInput();
  else if (hasFlag('--check')) input().checkFile(process.argv[1]);
  else if (hasFlag('--input-type')) throw failures.ERR_INPUT_TYPE_NOT_ALLOWED();
  else Module.runMain(process.argv[1]);
}

// node:vm
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { createContext, isContext, measureMemory } from 'gyre:internal/vm/context';
import { DONT_CONTEXTIFY, USE_MAIN_CONTEXT_DEFAULT_LOADER } from 'gyre:internal/vm/options';
import {
  compileFunction,
  createScript,
  runInContext,
  runInNewContext,
  runInThisContext,
  Script,
} from 'gyre:internal/vm/script';

const modules = lazy(() => import('gyre:internal/vm/module'));

const vm = {
  Script,
  createContext,
  createScript,
  runInContext,
  runInNewContext,
  runInThisContext,
  isContext,
  compileFunction,
  measureMemory,
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
};

for (const name of ['Module', 'SourceTextModule', 'SyntheticModule'] as const) {
  defineLazy(vm, name, () => modules()[name]);
}

export default vm;

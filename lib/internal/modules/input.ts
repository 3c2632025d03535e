// Programs that are not files: --eval, standard input and the REPL. Also --check.
import { builtinNames } from 'gyre:internal/builtins';
import { errors } from 'gyre:internal/errors';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { Module, makeRequire, requireBuiltin, standInModule } from 'gyre:internal/modules/commonjs';
import { compileCommonJS, isModuleAfterAll } from 'gyre:internal/modules/compile';
import { failures } from 'gyre:internal/modules/errors';
import { readSource, resolvePath, toURL, withoutBOM } from 'gyre:internal/modules/files';
import { extensions } from 'gyre:internal/modules/host';
import { declaredFormat } from 'gyre:internal/modules/packages';
import { compileScript } from 'gyre:internal/modules/script';
import { flagValue, hasFlag } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import { isTerminal } from 'gyre:internal/process/stdio';
import * as native from 'gyre:native/modules';

const consoles = lazy(() => import('gyre:internal/console/global'));
const entry = lazy(() => import('gyre:internal/modules/entry'));
const repl = lazy(() => import('gyre:internal/repl/standalone'));
const typescript = lazy(() => import('gyre:internal/modules/typescript'));

const INPUT_TYPES = ['commonjs', 'module', 'commonjs-typescript', 'module-typescript'];

/** Makes `fs`, `path` and the rest available by name. */
export function exposeBuiltins(target: object): void {
  for (const name of builtinNames()) {
    if (!/^[a-z][a-z\d_]*$/.test(name) || Object.hasOwn(target, name)) continue;
    defineLazy(target, name, () => requireBuiltin(name), false);
  }
}

/** Undefined for an ES module. */
function compileInput(
  text: string,
  name: string,
  format: string | undefined,
): (() => unknown) | undefined {
  if (format === 'module') return undefined;
  try {
    return compileScript(text, name);
  } catch (error) {
    if (format === undefined && isModuleAfterAll(error, text, name)) return undefined;
    throw error;
  }
}

/** Text of no stated type is taken for TypeScript when it is not JavaScript. */
function prepare(
  text: string,
  name: string,
  format: string | undefined,
): [string, (() => unknown) | undefined] {
  if (format?.endsWith('typescript')) {
    return prepare(
      typescript().stripFile(text, name),
      name,
      typescript().formatOnceStripped(format),
    );
  }
  try {
    return [text, compileInput(text, name, format)];
  } catch (error) {
    const stripped = format === undefined ? typescript().tryStrip(text) : undefined;
    if (stripped === undefined || stripped === text) throw error;
    return [stripped, compileInput(stripped, name, undefined)];
  }
}

function runScript(name: string, script: () => unknown): void {
  const module = standInModule(name, resolvePath('.', name));
  const globals = { module, exports: module.exports, require: makeRequire(module) };
  Object.assign(globalThis, globals, { __filename: name, __dirname: '.' });
  const result = script();
  if (hasFlag('--print')) process.once('exit', () => consoles().console.log(result));
}

/** `name` is "[eval]", "[stdin]" or the like. */
export function runText(written: string, name: string, format = flagValue('--input-type')): void {
  if (format !== undefined && !INPUT_TYPES.includes(format)) {
    throw errors.ERR_INVALID_ARG_VALUE(
      '--input-type',
      format,
      `must be one of: ${INPUT_TYPES.join(', ')}`,
    );
  }
  const [text, script] = prepare(withoutBOM(written), name, format);
  if (hasFlag('--check')) {
    if (script === undefined) native.compileModule({}, { text, filename: name }, undefined);
  } else if (script === undefined) {
    if (hasFlag('--print')) throw failures.ERR_EVAL_ESM_CANNOT_PRINT();
    entry().runMainText(toURL(resolvePath('.', '[eval1]')), text);
  } else {
    extensions.noteSource?.(name, text);
    afterImports(() => runScript(name, script));
  }
}

function afterImports(start: () => void): void {
  if (hasFlag('--import')) entry().afterImports(start);
  else start();
}

function runStandardInput(): void {
  let text = '';
  process.stdin.setEncoding('utf8');
  process.stdin.on('data', (chunk: string) => {
    text += chunk;
  });
  process.stdin.on('end', () => runText(text, '[stdin]'));
}

export function runInput(): void {
  const code = flagValue('--eval');
  if (hasFlag('--interactive') || (code === undefined && isTerminal(0))) {
    afterImports(() => {
      repl().startStandalone();
      if (code !== undefined) compileScript(code, '[eval]')();
    });
  } else if (code === undefined) {
    runStandardInput();
  } else {
    exposeBuiltins(globalThis);
    runText(code, '[eval]');
  }
}

/** Throws the file's syntax error, if it has one. */
export function checkFile(path: string): void {
  const filename = Module._resolveFilename(path, null, true);
  let text = readSource(filename);
  let format = declaredFormat(filename);
  if (format?.endsWith('typescript')) {
    text = typescript().stripFile(text, filename);
    format = typescript().formatOnceStripped(format);
  }
  if (format === 'module') {
    native.compileModule({}, { text, filename }, undefined);
    return;
  }
  try {
    compileCommonJS(text, filename);
  } catch (error) {
    if (format === 'commonjs' || !isModuleAfterAll(error, text, filename)) throw error;
  }
}

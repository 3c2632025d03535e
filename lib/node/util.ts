// node:util. Nearly every package loads it for one or two functions, so the rest load on first use.
import { notBuilt } from 'gyre:internal/errors';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { debuglog } from 'gyre:internal/util/debuglog';
import { deprecate } from 'gyre:internal/util/deprecate';
import { format, formatWithOptions } from 'gyre:internal/util/format';
import { inherits } from 'gyre:internal/util/inherits';
import { callbackify, promisify } from 'gyre:internal/util/promisify';
import * as small from 'gyre:internal/util/small';
import * as systemErrors from 'gyre:internal/util/system-errors';
import { stripVTControlCharacters } from 'gyre:internal/util/text';
import types from 'gyre:node/util/types';

const util = {
  _errnoException: systemErrors.errnoException,
  _exceptionWithHostPort: systemErrors.exceptionWithHostPort,
  _extend: deprecate(
    small.extend,
    'The `util._extend` API is deprecated. Please use Object.assign() instead.',
    'DEP0060',
  ),
  aborted: small.aborted,
  callbackify,
  convertProcessSignalToExitCode: small.convertProcessSignalToExitCode,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions,
  getSystemErrorMap: systemErrors.getSystemErrorMap,
  getSystemErrorMessage: systemErrors.getSystemErrorMessage,
  getSystemErrorName: systemErrors.getSystemErrorName,
  inherits,
  isArray: deprecate(
    Array.isArray,
    'The `util.isArray` API is deprecated. Please use `Array.isArray()` instead.',
    'DEP0044',
  ),
  markPromiseAsHandled: small.markPromiseAsHandled,
  promisify,
  stripVTControlCharacters,
  toUSVString: small.toUSVString,
  types,
  setTraceSigInt: notBuilt('util.setTraceSigInt'),
  transferableAbortController: () => transferableSignals().transferableAbortController(),
  transferableAbortSignal: (signal: unknown) =>
    transferableSignals().transferableAbortSignal(signal),
};

const ON_FIRST_USE: [module: () => object, ...names: string[]][] = [
  [lazy(() => import('gyre:internal/util/call-sites')), 'getCallSites'],
  [lazy(() => import('gyre:internal/util/deep-equal')), 'isDeepStrictEqual'],
  [lazy(() => import('gyre:internal/util/diff')), 'diff'],
  [lazy(() => import('gyre:internal/util/inspect')), 'inspect'],
  [lazy(() => import('gyre:internal/util/mime')), 'MIMEType', 'MIMEParams'],
  [lazy(() => import('gyre:internal/util/pacing')), 'debounce', 'throttle'],
  [lazy(() => import('gyre:internal/util/parse-args')), 'parseArgs'],
  [lazy(() => import('gyre:internal/util/parse-env')), 'parseEnv'],
  [lazy(() => import('gyre:internal/util/style-text')), 'styleText'],
  [lazy(() => import('gyre:web/encoding')), 'TextDecoder', 'TextEncoder'],
];
for (const [module, ...names] of ON_FIRST_USE) {
  for (const name of names) defineLazy(util, name, () => Reflect.get(module(), name));
}

const transferableSignals = lazy(() => import('gyre:internal/messaging/abort'));

export default util;

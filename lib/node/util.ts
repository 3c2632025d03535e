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

/** The named exports of a module, as properties that load it when they are first read. */
function withLazy<Base extends object, Module, const Name extends keyof Module>(
  base: Base,
  module: () => Module,
  ...names: Name[]
): asserts base is Base & Pick<Module, Name> {
  for (const name of names) defineLazy(base, name, () => module()[name]);
}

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
  transferableAbortController: notBuilt('util.transferableAbortController'),
  transferableAbortSignal: notBuilt('util.transferableAbortSignal'),
};

withLazy(
  util,
  lazy(() => import('gyre:internal/util/call-sites')),
  'getCallSites',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/deep-equal')),
  'isDeepStrictEqual',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/diff')),
  'diff',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/inspect')),
  'inspect',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/mime')),
  'MIMEType',
  'MIMEParams',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/pacing')),
  'debounce',
  'throttle',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/parse-args')),
  'parseArgs',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/parse-env')),
  'parseEnv',
);
withLazy(
  util,
  lazy(() => import('gyre:internal/util/style-text')),
  'styleText',
);
withLazy(
  util,
  lazy(() => import('gyre:web/encoding')),
  'TextDecoder',
  'TextEncoder',
);

export default util;

// Gathers the assertions into `assert`, `assert.strict` and the Assert class.
import { AssertionError } from 'gyre:internal/assert/assertion-error';
import { doesNotReject, doesNotThrow, rejects, throws } from 'gyre:internal/assert/exceptions';
import { type AssertSettings, instanceSettings } from 'gyre:internal/assert/failure';
import * as values from 'gyre:internal/assert/values';
import * as check from 'gyre:internal/check';
import { defineErrors } from 'gyre:internal/errors';

const errors = defineErrors({
  ERR_CONSTRUCT_CALL_REQUIRED: [
    TypeError,
    (name: string) => `Class constructor ${name} cannot be invoked without \`new\``,
  ],
});

const {
  makeOk,
  falsyFailure: _falsyFailure,
  regExpMismatch: _regExpMismatch,
  ...aboutValues
} = values;

/** Every assertion but `ok`. */
export const assertions = { ...aboutValues, throws, rejects, doesNotThrow, doesNotReject };

const STRICT_FORMS = {
  equal: values.strictEqual,
  deepEqual: values.deepStrictEqual,
  notEqual: values.notStrictEqual,
  notDeepEqual: values.notDeepStrictEqual,
};

function Assert(this: object, options: AssertSettings & { strict?: boolean } = {}): void {
  if (!new.target) throw errors.ERR_CONSTRUCT_CALL_REQUIRED('Assert');
  const { diff, skipPrototype, strict = true } = options ?? {};
  if (diff !== undefined) check.oneOf('options.diff', diff, ['simple', 'full']);
  instanceSettings.set(this, { diff, skipPrototype });
  Object.assign(this, { AssertionError }, strict ? STRICT_FORMS : {});
}
Object.assign(Assert.prototype, assertions, { ok: makeOk('ok') });

const ok = makeOk('assert');
const common = { AssertionError, ok, ...assertions, Assert };
const strictOk = makeOk('strict');

export const strict = Object.assign(strictOk, common, STRICT_FORMS, { strict: strictOk });
export const assert = Object.assign(ok, common, { strict });

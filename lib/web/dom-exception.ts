// DOMException, and the one kind of it that has attributes of its own.
import { cloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { defineConstants, defineInterface, isObject, toDictionary } from 'gyre:web/idl';

/** In the order of their legacy codes, from 1. Three of the codes no longer have a name. */
const LEGACY: [constant: string, name?: string][] = [
  ['INDEX_SIZE', 'IndexSize'],
  ['DOMSTRING_SIZE'],
  ['HIERARCHY_REQUEST', 'HierarchyRequest'],
  ['WRONG_DOCUMENT', 'WrongDocument'],
  ['INVALID_CHARACTER', 'InvalidCharacter'],
  ['NO_DATA_ALLOWED'],
  ['NO_MODIFICATION_ALLOWED', 'NoModificationAllowed'],
  ['NOT_FOUND', 'NotFound'],
  ['NOT_SUPPORTED', 'NotSupported'],
  ['INUSE_ATTRIBUTE', 'InUseAttribute'],
  ['INVALID_STATE', 'InvalidState'],
  ['SYNTAX', 'Syntax'],
  ['INVALID_MODIFICATION', 'InvalidModification'],
  ['NAMESPACE', 'Namespace'],
  ['INVALID_ACCESS', 'InvalidAccess'],
  ['VALIDATION'],
  ['TYPE_MISMATCH', 'TypeMismatch'],
  ['SECURITY', 'Security'],
  ['NETWORK', 'Network'],
  ['ABORT', 'Abort'],
  ['URL_MISMATCH', 'URLMismatch'],
  ['QUOTA_EXCEEDED', 'QuotaExceeded'],
  ['TIMEOUT', 'Timeout'],
  ['INVALID_NODE_TYPE', 'InvalidNodeType'],
  ['DATA_CLONE', 'DataClone'],
];

export class DOMException extends Error {
  readonly #details: { name: string; message: string };

  constructor(
    message: unknown = '',
    options: string | { name?: string; cause?: unknown } = 'Error',
  ) {
    const hasOptions = isObject(options);
    super(undefined, hasOptions ? options : undefined);
    const name = hasOptions ? (options.name ?? 'Error') : options;
    this.#details = { message: `${message}`, name: `${name}` };
  }

  static #detailsOf(value: DOMException): { name: string; message: string } {
    if (isObject(value) && #details in value) return value.#details;
    throw errors.ERR_INVALID_THIS('DOMException');
  }

  override get name(): string {
    return DOMException.#detailsOf(this).name;
  }

  override get message(): string {
    return DOMException.#detailsOf(this).message;
  }

  get code(): number {
    const { name } = DOMException.#detailsOf(this);
    return LEGACY.findIndex(([, stem]) => stem !== undefined && name === `${stem}Error`) + 1;
  }
}

defineInterface(DOMException);
defineConstants(
  [DOMException, DOMException.prototype],
  Object.fromEntries(LEGACY.map(([constant], index) => [`${constant}_ERR`, index + 1])),
);

function amount(name: string, value: unknown): number | null {
  if (value === undefined) return null;
  const number = Number(value);
  if (!Number.isFinite(number)) throw new TypeError(`options.${name} must be a finite number`);
  if (number < 0) throw new RangeError(`options.${name} must not be negative`);
  return number;
}

export class QuotaExceededError extends DOMException {
  readonly #quota: number | null;
  readonly #requested: number | null;

  constructor(message: unknown = '', options?: { quota?: number; requested?: number }) {
    super(message, 'QuotaExceededError');
    const { quota, requested } = toDictionary('options', options);
    this.#quota = amount('quota', quota);
    this.#requested = amount('requested', requested);
    if (this.#requested !== null && this.#requested < (this.#quota ?? 0)) {
      throw new RangeError('options.requested must not be less than options.quota');
    }
  }

  get quota(): number | null {
    return this.#quota;
  }

  get requested(): number | null {
    return this.#requested;
  }
}

defineInterface(QuotaExceededError);

cloneable(DOMException, 'gyre:web/dom-exception', {
  pack: ({ message, name, stack }) => ({ message, name, stack }),
  unpack: ({ message, name, stack }) => Object.assign(new DOMException(message, name), { stack }),
});
cloneable(QuotaExceededError, 'gyre:web/dom-exception', {
  pack: ({ message, stack, quota, requested }) => ({
    message,
    stack,
    amounts: { quota: quota ?? undefined, requested: requested ?? undefined },
  }),
  unpack: ({ message, stack, amounts }) =>
    Object.assign(new QuotaExceededError(message, amounts), { stack }),
});

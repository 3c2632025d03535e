// Errors with Node's codes and wording. Codes that several areas throw are here; each area keeps
// its own in a table made with defineErrors.
import { lazy } from 'gyre:internal/lazy';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

export interface CodedError extends Error {
  code: string;
}

type Kind = new (message?: string) => Error;
type Wording = string | ((this: CodedError & Record<string, unknown>, ...args: never[]) => string);
type Makers<Table extends Record<string, readonly [Kind, Wording]>> = {
  [Code in keyof Table]: Table[Code][1] extends (...args: infer Args) => string
    ? (...args: Args) => CodedError
    : () => CodedError;
};

const codedPrototypes = new Map<Kind, object>();
const coded = Symbol('coded');

function codedPrototype(kind: Kind): object {
  const prototype: object =
    codedPrototypes.get(kind) ??
    Object.create(kind.prototype, {
      constructor: { value: kind, writable: true, configurable: true },
      toString: { value: describeCoded, writable: true, configurable: true },
      [coded]: { value: true },
    });
  codedPrototypes.set(kind, prototype);
  return prototype;
}

function describeCoded(this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** The first line of an error's stack. */
export function headline(error: object): string {
  const describe = coded in error ? describeCoded : Error.prototype.toString;
  return describe.call(error as CodedError);
}

/**
 * Turns `{ CODE: [TypeError, wording] }` into functions that make those errors. A wording that is a
 * function takes the maker's arguments, and may set further properties on `this`.
 */
export function defineErrors<const Table extends Record<string, readonly [Kind, Wording]>>(
  table: Table,
): Makers<Table> {
  const makers: Record<string, unknown> = {};
  for (const [code, [kind, wording]] of Object.entries(table)) {
    function make(...args: never[]): CodedError {
      // As the new target, this function gives the prototype and is left out of the stack.
      const error = Reflect.construct(kind, [''], make);
      error.code = code;
      error.message = typeof wording === 'string' ? wording : wording.apply(error, args);
      return error;
    }
    make.prototype = codedPrototype(kind);
    makers[code] = make;
  }
  return makers as Makers<Table>;
}

/** "a", "a or b", "a, b, or c". */
export function listed(items: readonly string[], conjunction = 'or'): string {
  if (items.length <= 2) return items.join(` ${conjunction} `);
  return `${items.slice(0, -1).join(', ')}, ${conjunction} ${items.at(-1)}`;
}

function shown(value: unknown, limit: number): string {
  const text = inspection().inspect(value);
  return text.length > limit ? `${text.slice(0, limit)}...` : text;
}

/** What follows "Received": "undefined", "an instance of Map", "type number (1)". */
export function received(value: unknown): string {
  if (value === null || value === undefined) return `${value}`;
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    const maker: unknown = value.constructor;
    if (maker && 'name' in Object(maker)) return `an instance of ${(maker as Kind).name}`;
    return inspection().inspect(value, { depth: -1 });
  }
  if (typeof value !== 'string') return `type ${typeof value} (${shown(value, Infinity)})`;
  const start = value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type string (${start.includes("'") ? JSON.stringify(start) : `'${start}'`})`;
}

const TYPE_OF = /^(string|number|boolean|bigint|symbol|[fF]unction|[oO]bject)$/;
const CLASS_NAME = /^[A-Z][A-Za-z0-9]*$/;

function wantedPhrase(wanted: readonly string[]): string {
  let types = wanted.filter((name) => TYPE_OF.test(name)).map((name) => name.toLowerCase());
  const classes = wanted.filter((name) => !TYPE_OF.test(name) && CLASS_NAME.test(name));
  const rest = wanted.filter((name) => !TYPE_OF.test(name) && !CLASS_NAME.test(name));
  if (classes.length > 0 && types.includes('object')) {
    types = types.filter((name) => name !== 'object');
    classes.push('Object');
  }
  const restLead = rest.length > 1 ? 'one of ' : /[A-Z]/.test(rest.join()) ? 'an ' : '';
  const groups: [string, string[]][] = [
    [types.length > 1 ? 'one of type ' : 'of type ', types],
    ['an instance of ', classes],
    [restLead, rest],
  ];
  return groups.flatMap(([lead, names]) => (names.length ? lead + listed(names) : [])).join(' or ');
}

const role = (name: string): string => (name.includes('.') ? 'property' : 'argument');

/** Large integers are shown in groups of three digits. */
function magnitude(value: unknown): string {
  const whole = typeof value === 'bigint' || Number.isInteger(value);
  const text = shown(value, Infinity);
  if (!whole || Math.abs(Number(value)) <= 2 ** 32) return text;
  const digits = `${value}`.replace(/(?<=[^-])(?=(.{3})+$)/g, '_');
  return typeof value === 'bigint' ? `${digits}n` : digits;
}

export const errors = defineErrors({
  ERR_BUFFER_OUT_OF_BOUNDS: [
    RangeError,
    (name?: string) =>
      name
        ? `"${name}" is outside of buffer bounds`
        : 'Attempt to access memory outside buffer bounds',
  ],
  ERR_BUFFER_TOO_LARGE: [
    RangeError,
    (limit: number) => `Cannot create a Buffer larger than ${limit} bytes`,
  ],
  ERR_GYRE_NOT_BUILT: [
    Error,
    (api: string) => `gyre does not implement ${api}. See docs/compatibility.md.`,
  ],
  ERR_ILLEGAL_CONSTRUCTOR: [TypeError, 'Illegal constructor'],
  ERR_INCOMPATIBLE_OPTION_PAIR: [
    TypeError,
    (first: string, second: string) =>
      `Option "${first}" cannot be used in combination with option "${second}"`,
  ],
  ERR_INVALID_ARG_TYPE: [
    TypeError,
    (name: string, wanted: string | readonly string[], value: unknown) => {
      const subject = name.endsWith(' argument') ? name : `"${name}" ${role(name)}`;
      return `The ${subject} must be ${wantedPhrase([wanted].flat())}. Received ${received(value)}`;
    },
  ],
  ERR_INVALID_ARG_VALUE: [
    TypeError,
    (name: string, value: unknown, reason: string = 'is invalid') =>
      `The ${role(name)} '${name}' ${reason}. Received ${shown(value, 128)}`,
  ],
  ERR_INVALID_RETURN_VALUE: [
    TypeError,
    (wanted: string, name: string, value: unknown) =>
      `Expected ${wanted} to be returned from the "${name}" function but got ${received(value)}.`,
  ],
  ERR_INVALID_STATE: [Error, (detail: string) => `Invalid state: ${detail}`],
  ERR_INVALID_THIS: [TypeError, (type: string) => `Value of "this" must be of type ${type}`],
  ERR_METHOD_NOT_IMPLEMENTED: [Error, (name: string) => `The ${name} method is not implemented`],
  ERR_MISSING_ARGS: [
    TypeError,
    (...missing: (string | string[])[]) => {
      const names = missing.map((choices) => `"${[choices].flat().join('" or "')}"`);
      return `The ${listed(names, 'and')} argument${names.length > 1 ? 's' : ''} must be specified`;
    },
  ],
  ERR_MISSING_OPTION: [TypeError, (name: string) => `${name} is required`],
  ERR_MULTIPLE_CALLBACK: [Error, 'Callback called multiple times'],
  ERR_OPERATION_FAILED: [Error, (detail: string) => `Operation failed: ${detail}`],
  ERR_OUT_OF_RANGE: [
    RangeError,
    (name: string, range: string, value: unknown) =>
      `The value of "${name}" is out of range. It must be ${range}. Received ${magnitude(value)}`,
  ],
  ERR_UNKNOWN_ENCODING: [
    TypeError,
    (name: unknown) => `Unknown encoding: ${typeof name === 'string' ? name : shown(name, 128)}`,
  ],
  ERR_UNKNOWN_SIGNAL: [TypeError, (name: unknown) => `Unknown signal: ${String(name)}`],
});

export class AbortError extends Error {
  code = 'ABORT_ERR';
  override name = 'AbortError';

  constructor(message = 'The operation was aborted', options?: ErrorOptions) {
    super(message, options);
  }
}

/** Stands in for an API that gyre lacks, which docs/compatibility.md must list. */
export function notBuilt(api: string): (...args: unknown[]) => never {
  return function () {
    throw errors.ERR_GYRE_NOT_BUILT(api);
  };
}

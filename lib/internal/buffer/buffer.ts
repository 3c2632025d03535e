// Buffer: a Uint8Array with Node's methods, which the files beside this one define.
import { applicationWarning } from 'gyre:internal/application-warning';
import * as create from 'gyre:internal/buffer/create';
import { byteMethods, type Needle } from 'gyre:internal/buffer/methods';
import { numberMethods } from 'gyre:internal/buffer/numbers';
import { BufferView, pool } from 'gyre:internal/buffer/pool';
import { encodingMethods, textMethods } from 'gyre:internal/buffer/text-methods';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';

export { BufferView } from 'gyre:internal/buffer/pool';

const inspection = lazy(() => import('gyre:internal/buffer/inspect'));

type Added = typeof numberMethods &
  typeof encodingMethods &
  Pick<typeof textMethods, 'write'> &
  Pick<typeof byteMethods, 'copy' | 'equals' | 'compare' | 'toJSON'>;

export interface Buffer extends Uint8Array<ArrayBuffer>, Added {
  toString(encoding?: string, start?: number, end?: number): string;
  subarray(start?: number, end?: number): Buffer;
  slice(start?: number, end?: number): Buffer;
  fill(value: unknown, offset?: number | string, end?: number | string, encoding?: string): this;
  indexOf(value: Needle, start?: unknown, end?: unknown, encoding?: string): number;
  lastIndexOf(value: Needle, start?: unknown, end?: unknown, encoding?: string): number;
  includes(value: Needle, start?: unknown, end?: unknown, encoding?: string): boolean;
  swap16(): this;
  swap32(): this;
  swap64(): this;
}

const warnOfConstructor = applicationWarning(
  'DEP0005',
  'Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), ' +
    'Buffer.allocUnsafe(), or Buffer.from() methods instead.',
);

function Constructor(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  warnOfConstructor();
  if (typeof value !== 'number') return create.from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset !== 'string') return create.alloc(value);
  throw errors.ERR_INVALID_ARG_TYPE('string', 'string', value);
}

const statics = {
  get poolSize(): number {
    return pool.wantedSize;
  },
  set poolSize(size: number) {
    pool.wantedSize = size;
  },
  ...create,
  isBuffer: (value: unknown): value is Buffer => value instanceof Constructor,
};

export const Buffer = Constructor as unknown as typeof statics & typeof BufferView;

Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperties(Buffer, {
  ...Object.getOwnPropertyDescriptors(statics),
  name: { value: 'Buffer' },
  prototype: { value: BufferView.prototype },
  [Symbol.species]: { value: BufferView, configurable: true },
});

function inspect(this: Buffer, _depth?: number, options?: object): string {
  return inspection().describe(this, options);
}

Object.assign(Buffer.prototype, numberMethods, encodingMethods, byteMethods, textMethods, {
  constructor: Buffer,
  toLocaleString: textMethods.toString,
  inspect,
  [Symbol.for('nodejs.util.inspect.custom')]: inspect,
});

for (const [alias, name] of [
  ['parent', 'buffer'],
  ['offset', 'byteOffset'],
] as const) {
  Object.defineProperty(Buffer.prototype, alias, {
    enumerable: true,
    get(this: Buffer) {
      return this instanceof Buffer ? this[name] : undefined;
    },
  });
}

// So many additions leave Buffer a dictionary, which makes every `Buffer.from` and `instanceof
// Buffer` a hash lookup. V8 gives it a shape again once it is enumerated as a prototype.
for (const _ in Object.create(Buffer)) break;

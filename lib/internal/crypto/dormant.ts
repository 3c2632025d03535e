// Hashes and ciphers are streams, but few are used as one. Their stream state is made on first touch.
import { Transform, type TransformOptions } from 'gyre:internal/stream/transform';

const SIDES = ['_readableState', '_writableState'];

function own(stream: object, name: string, value: unknown): void {
  const descriptor = { value, writable: true, enumerable: true, configurable: true };
  Object.defineProperty(stream, name, descriptor);
}

/** The constructor of a subclass sets `_options`, and does not call Transform. */
export class DormantTransform extends Transform {
  declare _options: TransformOptions | undefined;
}

for (const name of SIDES) {
  Object.defineProperty(DormantTransform.prototype, name, {
    configurable: true,
    get(this: DormantTransform) {
      if (Object.hasOwn(this, 'constructor')) return undefined;
      for (const side of SIDES) own(this, side, undefined);
      Transform.call(this, { ...this._options, decodeStrings: false });
      return Reflect.get(this, name);
    },
    set(this: DormantTransform, state: unknown) {
      own(this, name, state);
    },
  });
}

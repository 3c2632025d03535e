// CompressionStream and DecompressionStream, from the Compression Standard.
import { lazy } from 'gyre:internal/lazy';
import type { connect } from 'gyre:internal/zlib/web';
import { defineInterface, inspectAs } from 'gyre:web/idl';

// Many programs only look to see that the globals exist.
const coding = lazy(() => import('gyre:internal/zlib/web'));

type Ends = ReturnType<typeof connect>;

export class CompressionStream {
  readonly #ends: Ends;

  constructor(format: string) {
    this.#ends = coding().connect('CompressionStream', format);
  }

  get readable(): Ends['readable'] {
    return this.#ends.readable;
  }

  get writable(): Ends['writable'] {
    return this.#ends.writable;
  }
}

export class DecompressionStream {
  readonly #ends: Ends;

  constructor(format: string) {
    this.#ends = coding().connect('DecompressionStream', format);
  }

  get readable(): Ends['readable'] {
    return this.#ends.readable;
  }

  get writable(): Ends['writable'] {
    return this.#ends.writable;
  }
}

for (const kind of [CompressionStream, DecompressionStream]) {
  defineInterface(kind);
  inspectAs<Ends>(kind, ['readable', 'writable']);
}

// Duplex: a Readable that has been given a writing side too.
import { callable } from 'gyre:internal/callable';
import { lazy } from 'gyre:internal/lazy';
import { begin } from 'gyre:internal/stream/lifecycle';
import { Readable, type ReadableOptions } from 'gyre:internal/stream/readable';
import { ReadableState } from 'gyre:internal/stream/readable-state';
import { DESTROYED, DISABLED, type Done, isTwoSided, setFlag } from 'gyre:internal/stream/side';
import { Stream } from 'gyre:internal/stream/stream';
import {
  addWritingSide,
  type Batch,
  Writable,
  type WritableOptions,
} from 'gyre:internal/stream/writable';
import type { WritableState } from 'gyre:internal/stream/writable-state';

const sources = lazy(() => import('gyre:internal/stream/duplex-from'));
const fromWeb = lazy(() => import('gyre:internal/stream/from-web'));
const toWeb = lazy(() => import('gyre:internal/stream/to-web'));

export interface DuplexOptions extends ReadableOptions, WritableOptions {
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
}

/** Methods, and not properties, so that subclasses may override them and call `super`. */
interface WritingSide extends Pick<Writable, Extract<keyof Writable, `writable${string}`>> {
  _writableState: WritableState;
  _write(chunk: unknown, encoding: string, done: Done): void;
  _writev?(chunks: Batch, done: Done): void;
  _final?(done: Done): void;
  write(chunk: unknown, encoding?: string | Done | null, callback?: Done): boolean;
  end(chunk?: unknown, encoding?: string | Done | null, callback?: Done): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: string): this;
}

const Base = Readable as unknown as new () => Readable & WritingSide;

class Shape extends Base {
  declare allowHalfOpen: boolean;

  static from(source: unknown): Shape {
    return sources().toDuplex(source, 'body');
  }

  static fromWeb(pair: unknown, options?: DuplexOptions): Shape {
    return fromWeb().duplexFromWeb(pair, options);
  }

  static toWeb(duplex: unknown, options?: object): { readable: object; writable: object } {
    return toWeb().duplexToWeb(duplex, options);
  }

  override get destroyed(): boolean {
    return (this._readableState?.flags & this._writableState?.flags & DESTROYED) !== 0;
  }

  override set destroyed(value: boolean) {
    if (!this._readableState || !this._writableState) return;
    setFlag(this._readableState, DESTROYED, value);
    setFlag(this._writableState, DESTROYED, value);
  }
}

for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (name in Shape.prototype && name !== 'destroy') continue;
  Object.defineProperty(Shape.prototype, name, member);
}
Object.assign(Shape.prototype, { [isTwoSided]: true });

function disable(side: ReadableState | WritableState): void {
  side.flags |= DISABLED;
  side.reopen();
}

export type Duplex = Shape;
export const Duplex = callable(Shape, function Duplex(given?: DuplexOptions | null): unknown {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [given]);
  const stream = this as Shape;
  const options = given ?? {};
  Stream.call(stream, options);
  stream._readableState = new ReadableState(options, stream, true);
  addWritingSide(stream, options, true);
  stream.allowHalfOpen = options.allowHalfOpen !== false;
  if (typeof options.read === 'function') stream._read = options.read;
  if (options.readable === false) disable(stream._readableState);
  if (options.writable === false) disable(stream._writableState);
  begin(stream, options);
  return undefined;
});

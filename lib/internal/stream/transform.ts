// Transform and PassThrough: a Duplex whose output is made from its input. A write is not answered
// until there is room for its output, which is how a slow reader holds back the writer.
import { callable } from 'gyre:internal/callable';
import { errors } from 'gyre:internal/errors';
import { Duplex, type DuplexOptions } from 'gyre:internal/stream/duplex';
import { type Done, SYNC } from 'gyre:internal/stream/side';
import { ENDED } from 'gyre:internal/stream/writable-state';
import { nextTick } from 'gyre:internal/ticks';

export type Produce = (error?: unknown, output?: unknown) => void;

export interface TransformOptions extends DuplexOptions {
  transform?(this: Transform, chunk: never, encoding: string, done: Produce): void;
  flush?(this: Transform, done: Produce): void;
}

const heldWrite = Symbol('heldWrite');

class Shape extends Duplex {
  declare [heldWrite]: Done | null;

  _flush?(done: Produce): void;

  _transform(_chunk: unknown, _encoding: string, _done: Produce): void {
    throw errors.ERR_METHOD_NOT_IMPLEMENTED('_transform()');
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    const output = this._readableState;
    const before = output.length;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return done(error);
      if (result !== undefined && result !== null) this.push(result);
      const filled = output.length !== before && output.length >= output.highWaterMark;
      // Once the output has ended, its reader hears of that before the writer goes on.
      if (output.ended) nextTick(done);
      else if (filled && (this._writableState.flags & ENDED) === 0) this[heldWrite] = done;
      else done();
    });
  }

  override _read(): void {
    const done = this[heldWrite];
    if (!done) return;
    this[heldWrite] = null;
    done();
  }

  override _final(done?: Done): void {
    const conclude: Produce = (error, result) => {
      if (error) return void (done ? done(error) : this.destroy(error));
      if (result !== undefined && result !== null) this.push(result);
      this.push(null);
      done?.();
    };
    if (typeof this._flush === 'function' && !this.destroyed) this._flush(conclude);
    else conclude();
  }
}

const { _final: flushAndEnd } = Shape.prototype;

/** A subclass with a _final() of its own must still have its output flushed and ended. */
function prefinish(this: Shape): void {
  if (this._final !== flushAndEnd) flushAndEnd.call(this);
}

/** With no room on the reading side, a chunk is transformed only on demand, so neither buffers. */
function withSharedZeroMark(options: TransformOptions): TransformOptions {
  if ((options.highWaterMark ?? options.readableHighWaterMark) !== 0) return options;
  const writableHighWaterMark = options.writableHighWaterMark || 0;
  return { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
}

export type Transform = Shape;
export const Transform = callable(Shape, function Transform(options?: TransformOptions): unknown {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  const stream = this as Shape;
  Duplex.call(stream, options && withSharedZeroMark(options));
  // Output comes from writes, and need not wait for a first _read().
  stream._readableState.flags &= ~SYNC;
  stream[heldWrite] = null;
  if (typeof options?.transform === 'function') stream._transform = options.transform;
  if (typeof options?.flush === 'function') stream._flush = options.flush;
  stream.on('prefinish', prefinish);
  return undefined;
});

class Identity extends Transform {
  override _transform(chunk: unknown, _encoding: string, done: Produce): void {
    done(null, chunk);
  }
}

export type PassThrough = Identity;
export const PassThrough = callable(
  Identity,
  function PassThrough(options?: TransformOptions): unknown {
    if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
    Transform.call(this, options);
    return undefined;
  },
);

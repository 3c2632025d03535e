// The Transform that every compressor and decompressor is.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { finished } from 'gyre:internal/stream/finished';
import type { Done } from 'gyre:internal/stream/side';
import { Transform } from 'gyre:internal/stream/transform';
import { nextTick } from 'gyre:internal/ticks';
import { constants } from 'gyre:internal/zlib/constants';
import { Handle } from 'gyre:internal/zlib/handle';
import { levelOf, ranged, setUp, strategyOf, type ZlibOptions } from 'gyre:internal/zlib/options';
import { convertSync, inputBytes } from 'gyre:internal/zlib/steps';
import * as native from 'gyre:native/zlib';

/** An empty chunk that keeps a flush's place among the writes. */
interface FlushMarker extends Buffer {
  flushKind?: number;
  /** A level and a strategy for whatever is written after it. */
  tuning?: [number, number];
}

function openHandle(stream: ZlibBase): Handle {
  if (stream._handle === null) throw errors.ERR_INVALID_STATE('zlib binding closed');
  return stream._handle;
}

function closeHandle(stream: ZlibBase): void {
  stream._handle?.close();
  stream._handle = null;
}

function convertInTurn(stream: ZlibBase, chunk: FlushMarker, flush: number, done: Done): void {
  const handle = openHandle(stream);
  const input = inputBytes(chunk);
  if (flush === 0 && handle.takeAhead(input)) {
    done();
  } else if (handle.intake?.busy) {
    handle.intake.wait(() => {
      if (stream.destroyed) done();
      else convertInTurn(stream, chunk, flush, done);
    });
  } else {
    if (chunk.tuning) native.retune(handle.setup.coder, ...chunk.tuning);
    handle.write(input, flush, done);
  }
}

class Shape extends Transform {
  declare _handle: Handle | null;
  /** Bytes of input that the coder has taken. */
  declare bytesWritten: number;
  declare _chunkSize: number;
  declare _defaultFlushFlag: number;
  declare _finishFlushFlag: number;

  get _closed(): boolean {
    return this._handle === null;
  }

  reset(): void {
    native.reset(openHandle(this).setup.coder);
  }

  flush(kind?: number | Done, callback?: Done): void {
    const done = typeof kind === 'function' ? kind : callback;
    const { full = 0, highest = Infinity } = this._handle?.setup.family ?? {};
    const flushKind = ranged(
      'kind',
      typeof kind === 'function' ? undefined : kind,
      0,
      highest,
      full,
    );
    if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { flushKind }), '', done);
    else if (done && this.writableFinished) nextTick(done);
    else if (done) this.once('end', done);
  }

  close(callback?: Done): void {
    if (callback) finished(this, callback);
    this.destroy();
  }

  override _transform(chunk: FlushMarker, _encoding: string, done: Done): void {
    check.view('chunk', chunk);
    const isLast = this.writableEnded && this.writableLength === chunk.byteLength;
    const flush = chunk.flushKind ?? this._defaultFlushFlag;
    convertInTurn(this, chunk, isLast ? this._finishFlushFlag : flush, done);
  }

  /** 'finish' says that the input has been taken, and does not wait for the output to be read. */
  override _final(done: Done): void {
    const intake = this._handle?.intake;
    if (intake?.busy) intake.wait(() => this._final(done));
    else done();
  }

  override _flush(done: Done): void {
    this._transform(Buffer.alloc(0), '', done);
  }

  override _read(): void {
    if (!this._handle?.resume()) super._read();
  }

  override _destroy(error: unknown, done: Done): void {
    closeHandle(this);
    done(error);
  }

  /** Converts a chunk outside the stream. Without a callback it returns the output, and closes. */
  _processChunk(chunk: unknown, flush: number, callback?: Done): Buffer | undefined {
    const handle = openHandle(this);
    const input = inputBytes(chunk);
    if (typeof callback === 'function') {
      handle.write(input, flush, callback);
      return undefined;
    }
    try {
      const { output, consumed } = convertSync(handle.setup, input, flush);
      this.bytesWritten = consumed;
      return output;
    } finally {
      closeHandle(this);
    }
  }
}

export type ZlibBase = Shape;
export const ZlibBase = callable(Shape, function ZlibBase(format: number, options: ZlibOptions) {
  const setup = setUp(format, options);
  const bytesOnly = { encoding: null, objectMode: false, writableObjectMode: false };
  Transform.call(this, { ...options, ...bytesOnly, flush: undefined });
  this._handle = new Handle(this, setup);
  this.bytesWritten = 0;
  this._chunkSize = setup.chunkSize;
  this._defaultFlushFlag = setup.flush;
  this._finishFlushFlag = setup.finishFlush;
});

/** The formats of zlib proper, whose settings can change in mid-stream. */
class Tunable extends ZlibBase {
  declare _level: number;
  declare _strategy: number;

  params(givenLevel: number, givenStrategy: number, callback?: Done): void {
    const level = levelOf('level', givenLevel);
    const strategy = strategyOf('strategy', givenStrategy);
    if (level === this._level && strategy === this._strategy) {
      if (callback) nextTick(callback);
      return;
    }
    const marker = { flushKind: constants.Z_SYNC_FLUSH, tuning: [level, strategy] };
    this._level = level;
    this._strategy = strategy;
    if (this.writableEnded) this.flush(callback);
    else this.write(Object.assign(Buffer.alloc(0), marker), '', callback);
  }
}

export const Zlib = callable(Tunable, function Zlib(format: number, options: ZlibOptions) {
  ZlibBase.call(this, format, options);
  this._level = levelOf('options.level', options.level);
  this._strategy = strategyOf('options.strategy', options.strategy);
});

// node:stream
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { addAbortSignal, destroyAny } from 'gyre:internal/stream/abort';
import { Duplex } from 'gyre:internal/stream/duplex';
import { finished } from 'gyre:internal/stream/finished';
import { pipeline } from 'gyre:internal/stream/pipeline';
import {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
} from 'gyre:internal/stream/probe';
import { Readable } from 'gyre:internal/stream/readable';
import {
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  viewAsBuffer,
} from 'gyre:internal/stream/side';
import { Stream } from 'gyre:internal/stream/stream';
import { PassThrough, Transform } from 'gyre:internal/stream/transform';
import { Writable } from 'gyre:internal/stream/writable';
import { isUint8Array } from 'gyre:internal/util/types';
// Stream inherits the functions that this adds to EventEmitter.
import 'gyre:node/events';
import promises from 'gyre:node/stream/promises';

const bridge = lazy(() => import('gyre:internal/stream/bridge'));
const composing = lazy(() => import('gyre:internal/stream/compose'));

const stream = Object.assign(Stream, {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  pipeline,
  addAbortSignal,
  finished,
  destroy: destroyAny,
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  promises,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: isUint8Array,
  _uint8ArrayToBuffer: viewAsBuffer,
});
defineLazy(stream, 'duplexPair', () => bridge().duplexPair);
defineLazy(stream, 'compose', () => composing().compose);

const promisified = Symbol.for('nodejs.util.promisify.custom');
Object.defineProperty(pipeline, promisified, { value: promises.pipeline, enumerable: true });
Object.defineProperty(finished, promisified, { value: promises.finished, enumerable: true });

export default stream;

// A net.Socket over any Duplex. Its handle is a native stream, so that TLS and HTTP/2 can take its
// input as they do a TCP socket's.
import { Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import { defineErrors, errors } from 'gyre:internal/errors';
import { onStart } from 'gyre:internal/lazy';
import { Socket } from 'gyre:internal/net/socket';
import { StreamHandle } from 'gyre:internal/net/stream-handle';
import type { Duplex } from 'gyre:internal/stream/duplex';
import { setImmediate } from 'gyre:internal/timers/immediate';
import * as native from 'gyre:native/relay';

const wrapErrors = defineErrors({
  ERR_STREAM_WRAP: [Error, 'Stream has StringDecoder set or is in objectMode'],
});

class RelayHandle extends StreamHandle<native.Relay> {
  readonly stream: Duplex;
  declare owner: DuplexSocket | null;

  constructor(stream: Duplex) {
    super(native.makeRelay(), 'JSSTREAM');
    this.stream = stream;
  }

  /** For the stream to call back with. */
  readonly acknowledge = (error?: unknown): void => {
    if (error) this.owner?.destroy(this.stream.destroyed ? this.stream.errored : error);
    else native.acknowledge(this.native);
  };

  override close(done?: () => void): void {
    // The last writes reach the stream while the handle closes.
    super.close(() => {
      this.stream.destroy?.();
      done?.();
    });
  }
}

export class DuplexSocket extends Socket {
  readonly stream: Duplex;

  constructor(stream: Duplex) {
    if (typeof stream?.write !== 'function' || typeof stream.pause !== 'function') {
      throw errors.ERR_INVALID_ARG_TYPE('socket', ['net.Socket', 'Duplex'], stream);
    }
    const handle = new RelayHandle(stream);
    super({ handle, manualStart: true, allowHalfOpen: stream.allowHalfOpen });
    this.stream = stream;
    // What has arrived is passed on first.
    const close = (): void => void setImmediate(() => this.destroy());
    stream
      .on('data', (chunk: unknown) => {
        if (!Buffer.isBuffer(chunk)) this.destroy(wrapErrors.ERR_STREAM_WRAP());
        else if (!native.giveInput(handle.native, chunk as Buffer)) stream.pause();
      })
      .on('end', () => native.endInput(handle.native))
      .on('error', (error: unknown) => this.destroy(error))
      .on('close', close)
      .resume();
    if (stream.destroyed) close();
  }
}

/** The stream itself if it is a Socket with a native handle, or will have one once it connects. */
export function nativeSocket(stream: Duplex): Socket {
  const isNative =
    stream instanceof Socket && (!stream._handle || stream._handle instanceof StreamHandle);
  return isNative ? stream : new DuplexSocket(stream);
}

onStart(() =>
  native.setHooks({
    output(this: RelayHandle, bytes) {
      if (this.stream.destroyed) this.owner?.destroy();
      else this.stream.write(new BufferView(bytes), this.acknowledge);
    },
    outputEnded(this: RelayHandle) {
      // If it fails now, the reading side has the news.
      this.stream.end(() => this.acknowledge());
    },
    inputWanted(this: RelayHandle) {
      this.stream.resume();
    },
  }),
);

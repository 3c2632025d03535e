// The JavaScript end of a native ByteStream (src/native/stream), and what `socket._handle` is.
// Methods answer with a Status. A layer such as TLS extends the class over a ByteStream of its own.
import { encodingId, UTF8 } from 'gyre:internal/buffer/encodings';
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  type Resource,
} from 'gyre:internal/context';
import { onStart } from 'gyre:internal/lazy';
import { settle } from 'gyre:internal/net/settle';
import type { Status } from 'gyre:internal/net/status';
import { Request } from 'gyre:internal/request';
import * as native from 'gyre:native/stream';

export type ByteStream = Parameters<typeof native.readStart>[0];
export type Chunk = string | ArrayBufferView;
export type Done = (status: Status) => void;

/** What write() answers when part of the data has to wait. */
export const QUEUED = 1;

export const onInput = Symbol('onInput');
export const onInputEnd = Symbol('onInputEnd');
export const onIdle = Symbol('onIdle');

/** Whoever reads from a handle: a Socket, unless something else has taken it over. */
export interface StreamOwner {
  /** New memory, or after readInto() a count of bytes. */
  [onInput](input: ArrayBuffer | number): void;
  /** EOF or a failure. */
  [onInputEnd](status: Status): void;
  [onIdle](): void;
}

type Kind = 'WRITEWRAP' | 'SHUTDOWNWRAP' | 'TCPCONNECTWRAP' | 'PIPECONNECTWRAP';

export class StreamHandle<Native extends ByteStream = ByteStream> implements Resource {
  asyncContext: AsyncContext = currentContext();
  readonly native: Native;
  owner: StreamOwner | null = null;
  reading = false;
  /** Oldest first. Most handles never have one. */
  requests: Request<Status>[] | null = null;
  afterClose: (() => void) | null = null;

  /** `type` is its name in async_hooks. */
  constructor(stream: Native, type: string) {
    this.native = stream;
    native.setOwner(stream, this);
    created(this, type);
  }

  get bytesRead(): number {
    return native.bytesRead(this.native);
  }

  /** Those still queued included. */
  get bytesWritten(): number {
    return native.bytesWritten(this.native);
  }

  get writeQueueSize(): number {
    return native.bytesQueued(this.native);
  }

  readStart(): Status {
    return native.readStart(this.native);
  }

  readStop(): Status {
    native.readStop(this.native);
    return 0;
  }

  readInto(target: ArrayBufferView): void {
    native.readInto(this.native, target);
  }

  /**
   * 0 if it has all been taken, an error, or QUEUED, after which afterWrite() must be called before
   * the next write. A copy of `descriptor` travels with the first byte.
   */
  write(chunk: Chunk, encoding?: string, descriptor = -1): Status {
    const id = typeof chunk === 'string' ? (encodingId(encoding) ?? UTF8) : UTF8;
    return native.write(this.native, chunk, id, descriptor);
  }

  /** As write(), in one system call. */
  writev(entries: readonly { chunk: Chunk; encoding?: string }[]): Status {
    const chunks: Chunk[] = [];
    const ids = new Uint8Array(entries.length);
    for (const { chunk, encoding } of entries) {
      if (typeof chunk === 'string') ids[chunks.length] = encodingId(encoding) ?? UTF8;
      chunks.push(chunk);
    }
    return native.writeMany(this.native, chunks, ids);
  }

  afterWrite(done: Done): void {
    this.expect('WRITEWRAP', done);
  }

  /** Ends the sending direction once the queued writes are out. `done` runs unless this fails. */
  shutdown(done: Done): Status {
    const status = native.shutdown(this.native);
    if (status === 0) this.expect('SHUTDOWNWRAP', done);
    return status;
  }

  /** The owner's [onIdle] runs after this long without a read or a write. 0 turns it off. */
  setIdleLimit(milliseconds: number): void {
    native.setIdleLimit(this.native, milliseconds);
  }

  /** Requests in flight end with ECANCELED, and then `done` runs, in the close phase. */
  close(done?: () => void): void {
    if (typeof done === 'function') this.afterClose ??= done;
    this.reading = false;
    native.close(this.native);
  }

  ref(): void {
    native.setReferenced(this.native, true);
  }

  unref(): void {
    native.setReferenced(this.native, false);
  }

  hasRef(): boolean {
    return native.referenced(this.native);
  }

  protected expect(kind: Kind, done: Done): void {
    this.requests ??= [];
    this.requests.push(new Request(kind, (_, status) => done(status)));
  }
}

/** Makes the hook that completes a handle's oldest request of a kind. */
function completing(...kinds: string[]): (this: StreamHandle, status: Status) => void {
  return function (status) {
    const requests = this.requests ?? [];
    const index = requests.findIndex(({ type }) => kinds.includes(type));
    if (index < 0) return;
    const [request] = requests.splice(index, 1);
    if (requests.length === 0) this.requests = null;
    settle(request, status);
  };
}

onStart(() =>
  native.setHooks({
    data(this: StreamHandle, input) {
      this.owner?.[onInput](input);
    },
    end(this: StreamHandle, status) {
      this.owner?.[onInputEnd](status);
    },
    idle(this: StreamHandle) {
      this.owner?.[onIdle]();
    },
    written: completing('WRITEWRAP'),
    shutDown: completing('SHUTDOWNWRAP'),
    connected: completing('TCPCONNECTWRAP', 'PIPECONNECTWRAP'),
    closed(this: StreamHandle) {
      const { afterClose } = this;
      this.afterClose = null;
      try {
        afterClose?.call(this);
      } finally {
        destroyed(this);
      }
    },
  }),
);

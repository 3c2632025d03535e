// respondWithFile() and respondWithFD(). One read is in flight or in frames at a time, so the peer's
// window sets the pace.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { INTERNAL_ERROR } from 'gyre:internal/http2/constants';
import { h2Errors } from 'gyre:internal/http2/errors';
import type { Draft, GivenHeaders, Headers } from 'gyre:internal/http2/headers';
import {
  draftResponse,
  forbidsBody,
  type ResponseOptions,
  sendResponse,
} from 'gyre:internal/http2/server-stream';
import { core, type Http2Stream } from 'gyre:internal/http2/stream';
import publicFs from 'gyre:node/fs';

interface Stats {
  size: number;
  isDirectory(): boolean;
  isFile(): boolean;
}

type Callback<T> = (error: Error | null, value: T) => void;

/** Through the public module, whose functions packages replace. */
const fs = publicFs as unknown as {
  open(path: unknown, flags: string, done: Callback<number>): void;
  fstat(fd: number, done: Callback<Stats>): void;
  read(
    fd: number,
    into: Buffer,
    at: number,
    size: number,
    position: number | null,
    done: Callback<number>,
  ): void;
  close(fd: number, done: () => void): void;
};

export interface FileOptions extends ResponseOptions {
  offset?: number;
  length?: number;
  onError?(error: Error): void;
  statCheck?(stats: Stats, headers: Headers, range: { offset: number; length: number }): unknown;
}

const READ_SIZE = 64 * 1024;

class Transfer {
  fd = -1;
  /** Null reads from wherever the descriptor stands, as a pipe must be read. */
  position: number | null;
  left: number;
  readonly draft: Draft;
  readonly #stream: Http2Stream;
  readonly #options: FileOptions;
  readonly #ownsFile: boolean;

  constructor(
    stream: Http2Stream,
    headers: GivenHeaders | undefined,
    options: FileOptions,
    ownsFile: boolean,
  ) {
    const { draft, status } = draftResponse(stream, headers, options);
    for (const [name, type] of [
      ['offset', 'number'],
      ['length', 'number'],
      ['statCheck', 'function'],
    ] as const) {
      const value = options[name];
      if (value !== undefined && typeof value !== type)
        throw errors.ERR_INVALID_ARG_VALUE(`options.${name}`, value);
    }
    if (forbidsBody(status) || stream.headRequest)
      throw h2Errors.ERR_HTTP2_PAYLOAD_FORBIDDEN(status);
    const { offset = 0, length = -1 } = options;
    this.position = offset >= 0 ? Math.floor(offset) : null;
    this.left = length >= 0 ? Math.floor(length) : Infinity;
    this.draft = draft;
    this.#stream = stream;
    this.#options = { ...options };
    this.#ownsFile = ownsFile;
  }

  #releaseFile(): void {
    if (this.#ownsFile && this.fd >= 0) fs.close(this.fd, () => {});
  }

  /** Before the response has begun. */
  refuse(error: Error): void {
    this.#releaseFile();
    if (this.#options.onError) this.#options.onError(error);
    else this.#stream.destroy(error);
  }

  /** False if the program has answered in another way. */
  approve(stats: Stats): boolean {
    const { statCheck, offset = 0, length = -1 } = this.#options;
    let approved = false;
    try {
      approved =
        !this.#stream.closed &&
        statCheck?.call(this.#stream, stats, this.draft.headers, { offset, length }) !== false;
    } finally {
      if (!approved) this.#releaseFile();
    }
    return approved;
  }

  begin(): void {
    const stream = this.#stream;
    if (stream.closed || stream.headersSent) {
      this.#releaseFile();
      return;
    }
    stream[core].sendsFile = true;
    try {
      sendResponse(stream, this.draft, true, this.#options);
    } catch (error) {
      this.#releaseFile();
      stream.destroy(error);
      return;
    }
    stream.end();
    this.#read();
  }

  #read(): void {
    if (this.left === 0 || this.#stream.closed) {
      this.#finish(null);
      return;
    }
    const buffer = Buffer.allocUnsafeSlow(Math.min(READ_SIZE, this.left));
    try {
      fs.read(this.fd, buffer, 0, buffer.length, this.position, (error, size) => {
        if (error || size === 0) this.#finish(error);
        else this.#send(buffer.subarray(0, size));
      });
    } catch (error) {
      this.#finish(error);
    }
  }

  #send(chunk: Uint8Array): void {
    this.left -= chunk.length;
    if (this.position !== null) this.position += chunk.length;
    if (this.#stream.closed) this.#finish(null);
    else this.#stream[core].write([{ chunk }], () => this.#read());
  }

  #finish(error: unknown): void {
    const state = this.#stream[core];
    this.#releaseFile();
    if (error) this.#stream.close(INTERNAL_ERROR);
    if (state.closed) return;
    state.sendsFile = false;
    state.sealIfComplete();
    state.dismissUpload();
  }
}

export function sendDescriptor(
  stream: Http2Stream,
  fd: number,
  headers: GivenHeaders | undefined,
  options: FileOptions,
): void {
  const transfer = new Transfer(stream, headers, options, false);
  transfer.fd = fd;
  if (options.statCheck === undefined) {
    transfer.begin();
    return;
  }
  fs.fstat(fd, (error, stats) => {
    if (error) stream.destroy(error);
    else if (transfer.approve(stats)) transfer.begin();
  });
}

export function sendPath(
  stream: Http2Stream,
  path: unknown,
  headers: GivenHeaders | undefined,
  options: FileOptions,
): void {
  const transfer = new Transfer(stream, headers, options, true);
  const hasRange = (options.offset ?? -1) >= 0 || (options.length ?? -1) >= 0;

  function examine(stats: Stats): void {
    if (stats.isDirectory()) {
      transfer.refuse(h2Errors.ERR_HTTP2_SEND_FILE());
    } else if (!stats.isFile() && hasRange) {
      transfer.refuse(h2Errors.ERR_HTTP2_SEND_FILE_NOSEEK());
    } else if (transfer.approve(stats)) {
      if (stats.isFile()) {
        transfer.left = Math.max(0, Math.min(transfer.left, stats.size - (transfer.position ?? 0)));
        transfer.draft.replace('content-length', transfer.left);
      } else {
        transfer.position = null;
      }
      transfer.begin();
    }
  }

  fs.open(path, 'r', (error, fd) => {
    if (error) return transfer.refuse(error);
    transfer.fd = fd;
    fs.fstat(fd, (failure, stats) => (failure ? transfer.refuse(failure) : examine(stats)));
  });
}

// Blob and File: immutable bytes, kept as a list of pieces that slices and other blobs share.

import { decode, fromText } from 'gyre:internal/buffer/codec';
import { UTF8 } from 'gyre:internal/buffer/encodings';
import { cloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { isAnyArrayBuffer } from 'gyre:internal/util/types';
import {
  defineInterface,
  inspectAs,
  isObject,
  toDictionary,
  toSequence,
  toUsvString,
} from 'gyre:web/idl';

const streams = lazy(() => import('gyre:node/stream/web'));
const textStreams = lazy(() => import('gyre:web/streams/text'));

export interface BlobOptions {
  type?: string;
  endings?: string;
}

/** Bytes that stay where they are, in a file, until someone reads them. */
export interface StoredPiece {
  readonly length: number;
  subarray(start: number, end: number): StoredPiece;
  copyNow(into: Uint8Array): void;
  copy(into: Uint8Array): Promise<void>;
}

type Piece = Uint8Array | StoredPiece;

interface Content {
  pieces: readonly Piece[];
  size: number;
  type: string;
}

const MAX_CHUNK = 64 * 1024;

let findContent: (value: unknown) => Content | undefined;

function contentOf(blob: Blob): Content {
  const content = findContent(blob);
  if (content === undefined) throw errors.ERR_INVALID_THIS('Blob');
  return content;
}

export const isBlob = (value: unknown): value is Blob => findContent(value) !== undefined;

function mediaType(value: unknown): string {
  const type = `${value}`;
  return /[^ -~]/.test(type) ? '' : type.toLowerCase();
}

function piecesOf(part: unknown, nativeEndings: boolean): readonly Piece[] {
  if (isBlob(part)) return contentOf(part).pieces;
  const isView = ArrayBuffer.isView(part);
  if (!isView && !isAnyArrayBuffer(part)) {
    const text = `${part}`;
    return [fromText(nativeEndings ? text.replace(/\r\n?/g, '\n') : text, UTF8)];
  }
  if (part.byteLength === 0) return [];
  const bytes = isView
    ? new Uint8Array(part.buffer, part.byteOffset, part.byteLength)
    : new Uint8Array(part);
  return [bytes.slice()];
}

export function storedBlob(piece: StoredPiece, type: string): Blob {
  const blob = new Blob([], { type });
  Object.assign(contentOf(blob), { pieces: [piece], size: piece.length });
  return blob;
}

/** Copies what is in memory, and leaves the place of each stored piece to `fill`. */
function gather(
  pieces: readonly Piece[],
  fill: (piece: StoredPiece, into: Uint8Array) => void,
): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let filled = 0;
  for (const piece of pieces) {
    if (ArrayBuffer.isView(piece)) bytes.set(piece, filled);
    else fill(piece, bytes.subarray(filled, filled + piece.length));
    filled += piece.length;
  }
  return bytes;
}

/** A copy that the caller may keep. It blocks while a file is read. */
export function bytesOf(blob: Blob): Uint8Array<ArrayBuffer> {
  return gather(contentOf(blob).pieces, (piece, into) => piece.copyNow(into));
}

async function load(pieces: readonly Piece[]): Promise<Uint8Array<ArrayBuffer>> {
  const stored: [StoredPiece, Uint8Array][] = [];
  const bytes = gather(pieces, (piece, into) => stored.push([piece, into]));
  for (const [piece, into] of stored) await piece.copy(into);
  return bytes;
}

/** Web IDL's [Clamp] rounds a half to the even neighbour. */
function position(value: number, size: number): number {
  const number = +value || 0;
  const index = Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
  return index < 0 ? Math.max(size + index, 0) : Math.min(index, size);
}

function* chunksOf({ pieces }: Content): Generator<Piece, undefined> {
  for (const piece of pieces) {
    for (let at = 0; at < piece.length; at += MAX_CHUNK) {
      yield piece.subarray(at, at + MAX_CHUNK);
    }
  }
}

interface ByteController {
  byobRequest: { respond(written: number): void } | null;
  enqueue(chunk: Uint8Array<ArrayBuffer>): void;
  close(): void;
}

function streamOf(content: Content) {
  const chunks = chunksOf(content);
  async function pull(controller: ByteController): Promise<void> {
    const { value } = chunks.next();
    if (value !== undefined) {
      controller.enqueue(ArrayBuffer.isView(value) ? new Uint8Array(value) : await load([value]));
    } else {
      controller.close();
      controller.byobRequest?.respond(0);
    }
  }
  return new (streams().default.ReadableStream)({ type: 'bytes', pull });
}

export class Blob {
  readonly #content: Content;

  static {
    findContent = (value) => (isObject(value) && #content in value ? value.#content : undefined);
  }

  constructor(parts: Iterable<unknown> = [], options: BlobOptions | undefined = undefined) {
    const sequence = toSequence('Value', parts);
    const { endings = 'transparent', type = '' } = toDictionary('options', options);
    const lineEnds = `${endings}`;
    if (lineEnds !== 'transparent' && lineEnds !== 'native') {
      throw errors.ERR_INVALID_ARG_VALUE('options.endings', lineEnds);
    }
    const pieces = sequence.flatMap((part) => piecesOf(part, lineEnds === 'native'));
    const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.#content = { pieces, size, type: mediaType(type) };
  }

  get size(): number {
    return contentOf(this).size;
  }

  get type(): string {
    return contentOf(this).type;
  }

  slice(start = 0, end = Infinity, type = ''): Blob {
    const { pieces, size } = contentOf(this);
    let skip = position(start, size);
    const length = Math.max(position(end, size) - skip, 0);
    const kept: Piece[] = [];
    for (let index = 0, wanted = length; wanted > 0; index++) {
      const piece = pieces[index].subarray(skip, skip + wanted);
      if (piece.length > 0) kept.push(piece);
      skip = Math.max(skip - pieces[index].length, 0);
      wanted -= piece.length;
    }
    const slice = new Blob();
    Object.assign(slice.#content, { pieces: kept, size: length, type: mediaType(type) });
    return slice;
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await load(contentOf(this).pieces)).buffer;
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return await load(contentOf(this).pieces);
  }

  async text(): Promise<string> {
    const bytes = await load(contentOf(this).pieces);
    return decode(bytes, UTF8, 0, bytes.length).replace(/^\ufeff/, '');
  }

  stream(): ReturnType<typeof streamOf> {
    return streamOf(contentOf(this));
  }

  textStream(): AsyncIterable<string> {
    return streamOf(contentOf(this)).pipeThrough(new (textStreams().TextDecoderStream)());
  }
}

defineInterface(Blob);
inspectAs(Blob, ['size', 'type']);

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(
    parts: Iterable<unknown>,
    name: string,
    options: (BlobOptions & { lastModified?: number }) | undefined = undefined,
  ) {
    if (arguments.length < 2) throw errors.ERR_MISSING_ARGS('fileBits', 'fileName');
    super(parts, options);
    const { lastModified = Date.now() } = options ?? {};
    this.#name = toUsvString(name);
    this.#lastModified = +lastModified || 0;
  }

  get name(): string {
    if (isObject(this) && #name in this) return this.#name;
    throw errors.ERR_INVALID_THIS('File');
  }

  get lastModified(): number {
    if (isObject(this) && #lastModified in this) return this.#lastModified;
    throw errors.ERR_INVALID_THIS('File');
  }
}

defineInterface(File);
inspectAs(File, ['size', 'type', 'name', 'lastModified']);

function packBlob(blob: Blob): [bytes: Uint8Array, type: string] {
  const { pieces, type } = contentOf(blob);
  if (pieces.every(ArrayBuffer.isView)) return [bytesOf(blob), type];
  throw errors.ERR_INVALID_STATE('File-backed Blobs are not cloneable');
}

cloneable(Blob, 'gyre:web/blob', {
  pack: packBlob,
  unpack: ([bytes, type]) => new Blob([bytes], { type }),
});
cloneable(File, 'gyre:web/blob', {
  pack: (file) => [...packBlob(file), file.name, file.lastModified] as const,
  unpack: ([bytes, type, name, lastModified]) => new File([bytes], name, { type, lastModified }),
});

const registered = new Map<string, Blob>();
const keyOf = (url: unknown): string => `${url}`.replace(/[?#].*/s, '');

/** The name need only be unique: any code that could guess it shares the process already. */
export function createObjectURL(blob: unknown): string {
  if (!isBlob(blob)) throw errors.ERR_INVALID_ARG_TYPE('obj', 'Blob', blob);
  const digit = (): string => Math.floor(Math.random() * 16).toString(16);
  const url = `blob:nodedata:${'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, digit)}`;
  registered.set(url, blob);
  return url;
}

export function revokeObjectURL(url: unknown): void {
  registered.delete(keyOf(url));
}

export function resolveObjectURL(url: unknown): Blob | undefined {
  const blob = registered.get(keyOf(url));
  return blob && new Blob([blob], { type: contentOf(blob).type });
}

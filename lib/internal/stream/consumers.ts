// All of a stream, or of any async iterable, as one value.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { lazy } from 'gyre:internal/lazy';
import type { Blob } from 'gyre:web/blob';

const blobs = lazy(() => import('gyre:web/blob'));
const encoding = lazy(() => import('gyre:web/encoding'));

type Source = AsyncIterable<unknown>;

export async function blob(source: Source): Promise<Blob> {
  const parts = [];
  for await (const chunk of source) parts.push(chunk);
  return new (blobs().Blob)(parts);
}

export async function arrayBuffer(source: Source): Promise<ArrayBuffer> {
  return (await blob(source)).arrayBuffer();
}

export async function buffer(source: Source): Promise<Buffer> {
  return Buffer.from(await arrayBuffer(source));
}

export async function bytes(source: Source): Promise<Uint8Array> {
  return new Uint8Array(await arrayBuffer(source));
}

export async function text(source: Source): Promise<string> {
  const decoder = new (encoding().TextDecoder)();
  let whole = '';
  for await (const chunk of source) {
    whole +=
      typeof chunk === 'string' ? chunk : decoder.decode(chunk as Uint8Array, { stream: true });
  }
  return whole + decoder.decode();
}

export async function json(source: Source): Promise<unknown> {
  return JSON.parse(await text(source));
}

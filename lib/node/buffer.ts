// node:buffer
import { MAX_LENGTH } from 'gyre:internal/buffer/arguments';
import { atob, btoa } from 'gyre:internal/buffer/base64';
import { Buffer } from 'gyre:internal/buffer/buffer';
import { MAX_STRING_LENGTH } from 'gyre:internal/buffer/codec';
import { limits } from 'gyre:internal/buffer/inspect';
import { isAscii, isUtf8, transcode } from 'gyre:internal/buffer/transcode';
import * as check from 'gyre:internal/check';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const blobs = lazy(() => import('gyre:web/blob'));

const buffer = {
  Buffer,
  transcode,
  isUtf8,
  isAscii,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: Object.freeze({ MAX_LENGTH, MAX_STRING_LENGTH }),
  get INSPECT_MAX_BYTES(): number {
    return limits.maxBytes;
  },
  set INSPECT_MAX_BYTES(count: number) {
    limits.maxBytes = check.number('INSPECT_MAX_BYTES', count, { min: 0 });
  },
};

for (const name of ['Blob', 'resolveObjectURL', 'File'] as const) {
  defineLazy(buffer, name, () => blobs()[name]);
}

export default buffer;

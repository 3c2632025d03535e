// From a URL to a module's format and source, where no hook decides otherwise.
import { isBuiltin } from 'gyre:internal/builtins';
import { lazy } from 'gyre:internal/lazy';
import { detectFormat } from 'gyre:internal/modules/compile';
import { failures } from 'gyre:internal/modules/errors';
import { extensionOf, readSource, toPath, withoutBOM } from 'gyre:internal/modules/files';
import type { Attributes } from 'gyre:internal/modules/host';
import { declaredFormat } from 'gyre:internal/modules/packages';
import * as native from 'gyre:native/modules';

const buffers = lazy(() => import('gyre:internal/buffer/buffer'));
const querystring = lazy(() => import('gyre:node/querystring'));
const typescript = lazy(() => import('gyre:internal/modules/typescript'));

export type Content = string | ArrayBufferLike | ArrayBufferView;

export interface LoadContext {
  format: string | null | undefined;
  importAttributes: Attributes | undefined;
  conditions: readonly string[];
}

export interface Loaded {
  format: string | null | undefined;
  source: Content | null | undefined;
  responseURL?: string;
}

export function toBytes(content: Content): Uint8Array {
  const { Buffer } = buffers();
  if (typeof content === 'string') return Buffer.from(content);
  if (!ArrayBuffer.isView(content)) return Buffer.from(content);
  return Buffer.from(content.buffer, content.byteOffset, content.byteLength);
}

export function toText(content: Content): string {
  return withoutBOM(typeof content === 'string' ? content : toBytes(content).toString());
}

export function checkAttributes(url: string, format: unknown, attributes: Attributes = {}): void {
  for (const key in attributes) {
    if (key !== 'type') throw failures.ERR_IMPORT_ATTRIBUTE_UNSUPPORTED(key, attributes[key]);
  }
  const type = Object.hasOwn(attributes, 'type') ? attributes.type : undefined;
  // A format that is not known is left for a hook to deal with, or to be refused later.
  if (format === undefined || type === (format === 'json' ? 'json' : undefined)) return;
  if (type === undefined) throw failures.ERR_IMPORT_ATTRIBUTE_MISSING(url, 'json');
  if (type !== 'json') throw failures.ERR_IMPORT_ATTRIBUTE_UNSUPPORTED('type', type);
  throw failures.ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE(url, type);
}

const DATA_URL = /^data:([^,;]*)[^,]*?(;base64)?,([^#]*)/s;

export function mediaTypeOf(url: string): string | undefined {
  return DATA_URL.exec(url)?.[1];
}

function formatOfMediaType(type: string): string | undefined {
  if (/^\s*(?:text|application)\/javascript\s*$/i.test(type)) return 'module';
  return type === 'application/json' ? 'json' : type === 'application/wasm' ? 'wasm' : undefined;
}

export function loadData(url: string): Loaded {
  const parts = DATA_URL.exec(url);
  if (parts === null) throw failures.ERR_UNKNOWN_MODULE_FORMAT(null, url);
  const body = querystring().default.unescape(parts[3]);
  const source = parts[2] === undefined ? body : buffers().Buffer.from(body, 'base64');
  return { format: formatOfMediaType(parts[1]), source };
}

function loadFile(url: string, hint: string | undefined): Loaded {
  const path = toPath(url);
  const format = hint ?? declaredFormat(path);
  if (format === 'wasm') return { format, source: native.readBytes(path) };
  const extension = extensionOf(path);
  if (format === undefined && extension !== '.js' && extension !== '') {
    throw failures.ERR_UNKNOWN_FILE_EXTENSION(extension, path);
  }
  const source = readSource(path);
  if (format === undefined) return { format: detectFormat(source, path), source };
  if (format !== 'typescript') return { format, source };
  return {
    format: `${detectFormat(typescript().stripFile(source, path), path)}-typescript`,
    source,
  };
}

function loadByScheme(url: string, hint: string | undefined): Loaded {
  if (url.startsWith('file:')) return loadFile(url, hint);
  if (url.startsWith('data:')) {
    const { format, source } = loadData(url);
    return { format: hint ?? format, source };
  }
  if (isBuiltin(url)) return { format: 'builtin', source: null };
  if (url.startsWith('node:')) throw failures.ERR_UNKNOWN_BUILTIN_MODULE(url);
  throw failures.ERR_UNSUPPORTED_ESM_URL_SCHEME(url.slice(0, url.indexOf(':') + 1));
}

export function defaultLoad(url: string, context: Partial<LoadContext>): Loaded {
  const loaded = loadByScheme(url, context.format ?? undefined);
  checkAttributes(url, loaded.format, context.importAttributes);
  return loaded;
}

// WebAssembly.compileStreaming() and instantiateStreaming(). Compilation starts once the whole body
// has arrived.
import { defineErrors, errors } from 'gyre:internal/errors';
import { Response } from 'gyre:web/fetch';

declare const WebAssembly: {
  compile(bytes: ArrayBuffer, options: unknown): Promise<object>;
  instantiate(bytes: ArrayBuffer, imports: unknown, options: unknown): Promise<object>;
};

const { ERR_WEBASSEMBLY_RESPONSE: unfit } = defineErrors({
  ERR_WEBASSEMBLY_RESPONSE: [TypeError, (fault: string) => `WebAssembly response ${fault}`],
});

async function bytesOf(source: unknown): Promise<ArrayBuffer> {
  const response = await source;
  if (!(response instanceof Response)) {
    const wanted = ['Response', 'Promise resolving to Response'];
    throw errors.ERR_INVALID_ARG_TYPE('source', wanted, response);
  }
  const type = response.headers.get('content-type');
  if (type !== 'application/wasm') throw unfit(`has unsupported MIME type '${type}'`);
  if (!response.ok) throw unfit(`has status code ${response.status}`);
  if (response.bodyUsed) throw unfit('body has already been used');
  return response.arrayBuffer();
}

export async function compile(source: unknown, options: unknown): Promise<object> {
  return WebAssembly.compile(await bytesOf(source), options);
}

export async function instantiate(
  source: unknown,
  imports: unknown,
  options: unknown,
): Promise<object> {
  return WebAssembly.instantiate(await bytesOf(source), imports, options);
}

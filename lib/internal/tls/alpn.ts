// Lists of application protocols, which travel as names that each follow a byte for their length.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { errors } from 'gyre:internal/errors';
import { tlsErrors } from 'gyre:internal/tls/errors';

const LONGEST = 255;

function encodeName(name: unknown, index: number): Buffer[] {
  const bytes = Buffer.from(name as string);
  if (bytes.length === 0) {
    throw errors.ERR_INVALID_ARG_VALUE(`protocols[${index}]`, name, 'must be a non-empty string');
  }
  if (bytes.length <= LONGEST) return [Buffer.from([bytes.length]), bytes];
  throw tlsErrors.ERR_OUT_OF_RANGE(
    `The byte length of the protocol at index ${index} exceeds the maximum length. ` +
      `It must be <= ${LONGEST}. Received ${bytes.length}`,
  );
}

/** From an array of names, or a view that is in the wire format already. */
export function encodeProtocols(protocols: unknown): Buffer | undefined {
  if (Array.isArray(protocols)) return Buffer.concat(protocols.flatMap(encodeName));
  if (!ArrayBuffer.isView(protocols)) return undefined;
  const { buffer, byteOffset, byteLength } = protocols;
  return Buffer.from(new Uint8Array(buffer, byteOffset, byteLength));
}

export function decodeProtocols(list: Buffer): string[] {
  const names: string[] = [];
  for (let at = 0; at < list.length; at += 1 + list[at]) {
    names.push(list.toString('latin1', at + 1, at + 1 + list[at]));
  }
  return names;
}

export function convertALPNProtocols(protocols: unknown, out: { ALPNProtocols?: Buffer }): void {
  const encoded = encodeProtocols(protocols);
  if (encoded) out.ALPNProtocols = encoded;
}

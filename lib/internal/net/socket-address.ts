// net.SocketAddress.

import * as check from 'gyre:internal/check';
import { cloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { checkPort } from 'gyre:internal/net/address';
import { netErrors } from 'gyre:internal/net/errors';
import { customInspect } from 'gyre:internal/util/inspect/options';
import * as native from 'gyre:native/net';

const urls = lazy(() => import('gyre:web/url'));

export type Family = 'ipv4' | 'ipv6';

interface Fields {
  address: string;
  port: number;
  family: Family;
  flowlabel: number;
}

export interface Ip {
  /** Its usual spelling. */
  text: string;
  family: Family;
  /** As IPv6, so that an IPv4 address equals its mapped form. */
  value: bigint;
}

const FLOW_LABEL_MASK = 0xfffff;
const IPV4_MAPPED = 0xffffn << 32n;
const bytes = new DataView(new ArrayBuffer(16));

/** Undefined unless the text is an address of that family. A zone is ignored. */
export function parseIp(input: string, family: Family): Ip | undefined {
  if (input.includes(':') !== (family === 'ipv6')) return undefined;
  const text = native.parseIp(family === 'ipv6' ? input.split('%')[0] : input, bytes);
  if (text === undefined) return undefined;
  if (family === 'ipv4') return { text, family, value: IPV4_MAPPED | BigInt(bytes.getUint32(0)) };
  return { text, family, value: (bytes.getBigUint64(0) << 64n) | bytes.getBigUint64(8) };
}

export type Inspect = (value: unknown, options: object) => string;

export class SocketAddress {
  readonly #fields: Fields;

  static isSocketAddress(value: unknown): value is SocketAddress {
    return typeof value === 'object' && value !== null && #fields in value;
  }

  /** "1.2.3.4:80" or "[::1]:80". The port may be left out. */
  static parse(input: string): SocketAddress | undefined {
    const url = urls().URL.parse(`http://${check.string('input', input)}`);
    if (url === null) return undefined;
    const family = url.hostname.startsWith('[') ? 'ipv6' : 'ipv4';
    const address = family === 'ipv6' ? url.hostname.slice(1, -1) : url.hostname;
    // A URL forgets its scheme's default port.
    const port = Number(url.port || (/:0*80$/.test(input) ? 80 : 0));
    return parseIp(address, family) && new SocketAddress({ address, family, port });
  }

  constructor(options: Partial<Omit<Fields, 'family'>> & { family?: string } = {}) {
    const { family: named = 'ipv4', port = 0, flowlabel = 0 } = check.object('options', options);
    const family = typeof named === 'string' ? named.toLowerCase() : named;
    if (family !== 'ipv4' && family !== 'ipv6')
      throw errors.ERR_INVALID_ARG_VALUE('options.family', named);
    const { address = family === 'ipv4' ? '127.0.0.1' : '::' } = options;
    const ip = parseIp(check.string('options.address', address), family);
    const checkedPort = checkPort(port, 'options.port');
    check.integer('options.flowlabel', flowlabel, check.UINT32);
    if (ip === undefined) throw netErrors.ERR_INVALID_ADDRESS();
    this.#fields = {
      address: ip.text,
      port: checkedPort,
      family,
      flowlabel: family === 'ipv6' ? flowlabel & FLOW_LABEL_MASK : 0,
    };
  }

  get address(): string {
    return this.#fields.address;
  }

  get port(): number {
    return this.#fields.port;
  }

  get family(): Family {
    return this.#fields.family;
  }

  get flowlabel(): number {
    return this.#fields.flowlabel;
  }

  toJSON(): Fields {
    return { ...this.#fields };
  }

  [customInspect](depth: number, options: object, inspect: Inspect): unknown {
    return depth < 0 ? this : `SocketAddress ${inspect(this.#fields, options)}`;
  }
}

cloneable(SocketAddress, 'gyre:internal/net/socket-address', {
  pack: (address) => address.toJSON(),
  unpack: (fields) => new SocketAddress(fields),
});

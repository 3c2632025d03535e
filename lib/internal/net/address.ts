// The syntax of IP addresses, host names and ports, and the options of an address.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import type { BlockList } from 'gyre:internal/net/block-list';
import { netErrors } from 'gyre:internal/net/errors';
import type { Status } from 'gyre:internal/net/status';
import * as native from 'gyre:native/net';

const blocking = lazy(() => import('gyre:internal/net/block-list'));

export interface AddressInfo {
  address: string;
  family: string;
  port: number;
}

/** As the native modules take them. */
export const IPV6_ONLY = 1;
export const REUSE_PORT = 2;
export const REUSE_ADDRESS = 4;
/** In place of a port: the host is the path of a Unix socket. */
export const NO_PORT = -1;

/** In the order of gyre::SocketOption. */
export const Option = {
  noDelay: 0,
  keepAlive: 1,
  keepAliveIdle: 2,
  keepAliveInterval: 3,
  keepAliveCount: 4,
  resetOnClose: 5,
  sendBufferSize: 6,
  receiveBufferSize: 7,
  typeOfService: 8,
  broadcast: 9,
  ttl: 10,
  multicastTtl: 11,
  multicastLoop: 12,
} as const;

const IPV4 = /^(?:(?:0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])(?:\.(?!$)|$)){4}$/;
const IPV6_WITH_ZONE = /^([\da-f.]*:[\da-f:.]+)(?:%[\da-z.:-]+)?$/i;
const unused = new Uint8Array(0);

export function isIPv4(input: unknown): boolean {
  return IPV4.test(input as string);
}

export function isIPv6(input: unknown): boolean {
  const bare = IPV6_WITH_ZONE.exec(input as string)?.[1];
  return bare !== undefined && native.parseIp(bare, unused) !== undefined;
}

export function isIP(input: unknown): 0 | 4 | 6 {
  return isIPv4(input) ? 4 : isIPv6(input) ? 6 : 0;
}

export function checkPort(port: unknown, name = 'Port', allowZero = true): number {
  const numeric = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  const value = numeric ? Number(port) : Number.NaN;
  if (Number.isInteger(value) && value >= (allowZero ? 0 : 1) && value <= 65535) return value | 0;
  throw netErrors.ERR_SOCKET_BAD_PORT(name, port, allowZero);
}

export function checkHost(name: string, host: unknown): string {
  if (!check.string(name, host).includes('\0')) return host as string;
  throw errors.ERR_INVALID_ARG_VALUE(name, host, 'must be a string without null bytes');
}

/** Optional. */
export function checkBlockList(name: string, list: unknown): BlockList | undefined {
  if (!list) return undefined;
  if (blocking().BlockList.isBlockList(list)) return list;
  throw errors.ERR_INVALID_ARG_TYPE(name, 'net.BlockList', list);
}

export function isBlocked(list: BlockList | undefined, ip: string): boolean {
  return list?.check(ip, ip.includes(':') ? 'ipv6' : 'ipv4') ?? false;
}

/** Handles report an address by filling in the caller's object. */
export function fillAddress(
  out: Partial<AddressInfo>,
  [status, found]: [Status, AddressInfo | undefined],
): Status {
  if (found?.family !== 'local') Object.assign(out, found);
  return status;
}

// dns.lookup() and dns.lookupService(): the system's resolver, in the pool's dns lane.
import * as check from 'gyre:internal/check';
import { currentContext, setContext } from 'gyre:internal/context';
import { resolutionError } from 'gyre:internal/dns/errors';
import { asciiName } from 'gyre:internal/dns/name';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { checkHost, checkPort, isIP } from 'gyre:internal/net/address';
import type { Status } from 'gyre:internal/net/status';
import { flagValue } from 'gyre:internal/options';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';
import { Request } from 'gyre:internal/request';
import { nextTick } from 'gyre:internal/ticks';
import { resultNames } from 'gyre:internal/util/promisify';
import * as native from 'gyre:native/dns';

export const hintFlags = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
const EVERY_HINT = hintFlags.ADDRCONFIG | hintFlags.ALL | hintFlags.V4MAPPED;
const FAMILIES = [0, 4, 6] as const;
const ORDERS = ['verbatim', 'ipv4first', 'ipv6first'] as const;

type Order = (typeof ORDERS)[number];

export interface Found {
  address: string;
  family: number;
}

interface LookupOptions {
  family?: number | string | null;
  hints?: number | null;
  all?: boolean | null;
  verbatim?: boolean | null;
  order?: string | null;
}

interface Question {
  hostname: string;
  family: number;
  hints: number;
  all: boolean;
  order: Order;
}

const defaults = once(() => ({
  order: check.oneOf('--dns-result-order', flagValue('--dns-result-order') ?? 'verbatim', ORDERS),
}));

export function getDefaultResultOrder(): Order {
  return defaults().order;
}

export function setDefaultResultOrder(order: string): void {
  defaults().order = check.oneOf('dnsOrder', order, ORDERS);
}

function questionOf(hostname: string, given: unknown): Question {
  if (hostname) checkHost('hostname', hostname);
  if (typeof given === 'number') check.oneOf('family', given, FAMILIES);
  else if (given !== undefined && typeof given !== 'object') {
    throw errors.ERR_INVALID_ARG_TYPE('options', ['integer', 'object'], given);
  }
  const options: LookupOptions = typeof given === 'number' ? { family: given } : (given ?? {});
  const hints = check.number('options.hints', options.hints ?? 0) >>> 0;
  if (hints & ~EVERY_HINT) throw errors.ERR_INVALID_ARG_VALUE('hints', hints);
  const family = options.family === 'IPv4' ? 4 : options.family === 'IPv6' ? 6 : options.family;
  const verbatim = options.verbatim ?? undefined;
  const implied =
    verbatim === undefined
      ? defaults().order
      : check.boolean('options.verbatim', verbatim)
        ? 'verbatim'
        : 'ipv4first';
  return {
    hostname,
    hints,
    family: check.oneOf('options.family', family ?? 0, FAMILIES),
    all: check.boolean('options.all', options.all ?? false),
    order: check.oneOf('options.order', options.order ?? implied, ORDERS),
  };
}

function insistOnName(hostname: string): void {
  if (!hostname)
    throw errors.ERR_INVALID_ARG_VALUE('hostname', hostname, 'must be a non-empty string');
}

type Waiter = (status: Status, addresses: string[]) => void;

/** Those who asked while the same question was in flight. A thousand connections cost one thread. */
const followers = new Map<string, { waiter: Waiter; context: unknown }[]>();

function ask(name: string, family: number, hints: number, first: Waiter): object {
  const key = `${family} ${hints} ${name}`;
  const waiting = followers.get(key);
  if (waiting !== undefined) {
    waiting.push({ waiter: first, context: currentContext() });
    return {};
  }
  const request = new Request<string[]>('GETADDRINFOREQWRAP', (error, addresses) => {
    const status = error === null ? 0 : (error as Error & { errno: Status }).errno;
    // Ticks, so that one callback's exception loses no other.
    for (const { waiter, context } of followers.get(key) ?? []) {
      setContext(context);
      nextTick(waiter, status, addresses);
    }
    followers.delete(key);
    setContext(request.asyncContext);
    first(status, addresses);
  });
  native.lookup(name, family, hints, request);
  followers.set(key, []);
  return request;
}

function inOrder(addresses: string[], order: Order): Found[] {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  if (order === 'verbatim') return found;
  return found.sort((a, b) => (order === 'ipv4first' ? a.family - b.family : b.family - a.family));
}

function find(question: Question, done: (error: Error | null, found: Found[]) => void): object {
  const { hostname, family, hints, order } = question;
  const literal = isIP(hostname);
  if (literal) {
    nextTick(done, null, [{ address: hostname, family: literal }]);
    return {};
  }
  const began = isObserved('dns') ? now() : undefined;
  return ask(asciiName(hostname), family, hints, (status, addresses) => {
    if (status) return done(resolutionError(status, 'getaddrinfo', hostname), []);
    const found = inOrder(addresses, order);
    if (began !== undefined) {
      const detail = { hostname, family, hints, verbatim: order === 'verbatim', order };
      recordEntry('dns', 'lookup', began, {
        ...detail,
        addresses: question.all ? found : found.map(({ address }) => address),
      });
    }
    done(null, found);
  });
}

export function lookup(hostname: string, options: unknown, callback?: unknown): object {
  const bare = typeof options === 'function';
  const question = questionOf(hostname, bare ? undefined : options);
  const done = check.func('callback', bare ? options : callback) as (...answer: unknown[]) => void;
  insistOnName(hostname);
  return find(question, (error, found) => {
    if (error) done(error);
    else if (question.all) done(null, found);
    else done(null, found[0].address, found[0].family);
  });
}

export function lookupPromise(hostname: string, options?: unknown): Promise<Found | Found[]> {
  const question = questionOf(hostname, options);
  return new Promise((resolve, reject) => {
    insistOnName(hostname);
    const answer = (found: Found[]): void => resolve(question.all ? found : found[0]);
    const family = isIP(hostname);
    if (family) answer([{ address: hostname, family }]);
    else find(question, (error, found) => (error ? reject(error) : answer(found)));
  });
}

type Named = (error: Error | null, hostname?: string, service?: string) => void;

function checkService(address: string, port: unknown): number {
  if (typeof address !== 'string' || !isIP(address))
    throw errors.ERR_INVALID_ARG_VALUE('address', address);
  return checkPort(port);
}

function findService(host: string, port: number, done: Named): object {
  const began = isObserved('dns') ? now() : undefined;
  const request = new Request<[string, string]>('GETNAMEINFOREQWRAP', (error, names) => {
    if (error)
      return done(resolutionError((error as Error & { errno: Status }).errno, 'getnameinfo', host));
    const [hostname, service] = names;
    if (began !== undefined)
      recordEntry('dns', 'lookupService', began, { host, port, hostname, service });
    done(null, hostname, service);
  });
  native.lookupService(host, `${port}`, request);
  return request;
}

export function lookupService(address: string, port: number, callback: Named): object {
  if (arguments.length !== 3) throw errors.ERR_MISSING_ARGS('address', 'port', 'callback');
  return findService(address, checkService(address, port), check.func('callback', callback));
}

export function lookupServicePromise(address: string, port: number): Promise<object> {
  if (arguments.length !== 2) throw errors.ERR_MISSING_ARGS('address', 'port');
  const number = checkService(address, port);
  return new Promise((resolve, reject) => {
    findService(address, number, (error, hostname, service) =>
      error ? reject(error) : resolve({ hostname, service }),
    );
  });
}

Object.defineProperty(lookup, resultNames, { value: ['address', 'family'] });
Object.defineProperty(lookupService, resultNames, { value: ['hostname', 'service'] });

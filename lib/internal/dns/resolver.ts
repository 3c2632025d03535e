// dns.Resolver and its twin that returns promises, and the default resolver behind both modules.
import * as check from 'gyre:internal/check';
import { type Answered, Channel, type ResolverOptions } from 'gyre:internal/dns/channel';
import { type RecordType, recordTypes } from 'gyre:internal/dns/records';
import { errors } from 'gyre:internal/errors';

class ResolverBase {
  readonly _handle: Channel;

  constructor(options?: ResolverOptions | null) {
    this._handle = new Channel(options ?? undefined);
  }

  cancel(): void {
    this._handle.cancel();
  }

  getServers(): string[] {
    return this._handle.getServers();
  }

  setServers(servers: string[]): void {
    this._handle.setServers(servers);
  }

  setLocalAddress(ipv4: string, ipv6?: string): void {
    this._handle.setLocalAddress(ipv4, ipv6);
  }
}

/** Starts a query whose arguments have been checked. */
type Start = (done: Answered) => object;
/** How a method takes its callback, or does without, and what it returns. */
type Style = (start: Start, callback: unknown) => unknown;
type Method = (
  this: { _handle: Channel },
  name: string,
  options?: unknown,
  callback?: unknown,
) => unknown;

function typeOf(rrtype: unknown): RecordType {
  if (rrtype === undefined || typeof rrtype === 'function') return 'A';
  if (Object.hasOwn(recordTypes, check.string('rrtype', rrtype))) return rrtype as RecordType;
  throw errors.ERR_INVALID_ARG_VALUE('rrtype', rrtype);
}

function methodsIn(style: Style): Record<string, Method> {
  function query(
    channel: Channel,
    type: RecordType,
    name: string,
    ttl: boolean,
    callback: unknown,
  ): unknown {
    check.string('name', name);
    return style((done) => channel.query(type, name, ttl, done), callback);
  }
  const methods: Record<string, Method> = {
    resolve(name, rrtype, callback) {
      return query(
        this._handle,
        typeOf(rrtype),
        name,
        false,
        typeof rrtype === 'function' ? rrtype : callback,
      );
    },
    reverse(ip, callback) {
      check.string('name', ip);
      return style((done) => this._handle.reverse(ip, done), callback);
    },
  };
  for (const [type, { suffix }] of Object.entries(recordTypes)) {
    methods[`resolve${suffix}`] = function (name, options, callback) {
      const ttl = Boolean((options as { ttl?: unknown } | undefined)?.ttl);
      return query(this._handle, type as RecordType, name, ttl, callback ?? options);
    };
  }
  return methods;
}

const withCallbacks = methodsIn((start, callback) =>
  start(check.func('callback', callback) as Answered),
);
const withPromises = methodsIn(
  (start) =>
    new Promise((resolve, reject) =>
      start((error, result) => (error ? reject(error) : resolve(result))),
    ),
);

export class Resolver extends ResolverBase {}
export const PromiseResolver: typeof ResolverBase = class Resolver extends ResolverBase {};
Object.assign(Resolver.prototype, withCallbacks);
Object.assign(PromiseResolver.prototype, withPromises);

// Made on first use, since that reads the system's configuration.
let shared: { _handle: Channel } | undefined;

function defaultResolver(): { _handle: Channel } {
  shared ??= { _handle: new Channel() };
  return shared;
}

const serverFunctions = {
  getServers: (): string[] => defaultResolver()._handle.getServers(),
  /** Queries in flight finish on the old servers. */
  setServers(servers: string[]): void {
    const channel = new Channel();
    channel.setServers(servers);
    shared = { _handle: channel };
  },
};

function onDefault(methods: Record<string, Method>): object {
  const bound = Object.entries(methods).map(([name, method]) => [
    name,
    (host: string, options?: unknown, callback?: unknown) =>
      method.call(defaultResolver(), host, options, callback),
  ]);
  return { ...serverFunctions, ...Object.fromEntries(bound) };
}

export const callbackFunctions = onDefault(withCallbacks);
export const promiseFunctions = onDefault(withPromises);

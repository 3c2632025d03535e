// One c-ares channel: its servers and its queries in flight. It is a Resolver's `_handle`.
import * as check from 'gyre:internal/check';
import { type AsyncContext, created, currentContext, type Resource } from 'gyre:internal/context';
import { dnsErrors, resolutionError } from 'gyre:internal/dns/errors';
import { asciiName } from 'gyre:internal/dns/name';
import { present, type RawRecord, type RecordType, recordTypes } from 'gyre:internal/dns/records';
import { checkPort, isIP } from 'gyre:internal/net/address';
import { netErrors } from 'gyre:internal/net/errors';
import { settle } from 'gyre:internal/net/settle';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';
import { Request } from 'gyre:internal/request';
import * as native from 'gyre:native/dns';

export interface ResolverOptions {
  timeout?: number;
  tries?: number;
  maxTimeout?: number;
}

export type Answered = (error: Error | null, result?: unknown) => void;
type Reply = { code: string | undefined; records: RawRecord[] };

const DNS_PORT = 53;

/** As c-ares spells it. */
function serverEntry(server: string): string {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(server) ?? [];
  const address = isIP(server) ? server : (bracketed ?? plain);
  const family = isIP(address);
  if (!family) throw netErrors.ERR_INVALID_IP_ADDRESS(server);
  const number = checkPort(Number(port ?? 0)) || DNS_PORT;
  if (family === 4) return `${address}:${number}`;
  const [ip, zone] = address.split('%');
  return `[${ip}]:${number}${zone === undefined ? '' : `%${zone}`}`;
}

export class Channel implements Resource {
  asyncContext: AsyncContext = currentContext();
  readonly #native: ReturnType<typeof native.makeChannel>;
  readonly #queries = new Map<number, Request<Reply>>();
  #lastId = 0;

  constructor({ timeout = -1, tries = 4, maxTimeout = 0 }: ResolverOptions = {}) {
    const { max } = check.INT32;
    this.#native = native.makeChannel(
      this,
      this.#answer,
      check.integer('options.timeout', timeout, { min: -1, max }),
      check.integer('options.tries', tries, { min: 1, max }),
      Math.min(max, check.integer('options.maxTimeout', maxTimeout, check.UINT32)),
    );
    created(this, 'DNSCHANNEL');
  }

  query(type: RecordType, name: string, ttl: boolean, done: Answered): object {
    const { code, suffix } = recordTypes[type];
    const syscall = `query${type === 'A' ? 'A' : type === 'AAAA' ? 'Aaaa' : suffix}`;
    const id = this.#nextId();
    native.query(this.#native, id, asciiName(name), code);
    return this.#expect(id, { type, syscall, name, ttl }, done);
  }

  reverse(ip: string, done: Answered): object {
    const syscall = 'getHostByAddr';
    const id = this.#nextId();
    const status = native.reverse(this.#native, id, ip);
    if (status) throw resolutionError(status, syscall, ip);
    return this.#expect(id, { type: 'PTR', syscall, name: ip, ttl: false }, done);
  }

  cancel(): void {
    native.cancel(this.#native);
  }

  getServers(): string[] {
    const entries = native.servers(this.#native).split(',').filter(Boolean);
    return entries.map((entry) => entry.replace(/%.*/, '').replace(/^\[?(.*?)\]?:53$/, '$1'));
  }

  setServers(servers: unknown): void {
    // flatMap passes over holes.
    const entries = check
      .array('servers', servers)
      .flatMap((server, index) => serverEntry(check.string(`servers[${index}]`, server)));
    const reason =
      this.#queries.size > 0
        ? 'There are pending queries.'
        : native.setServers(this.#native, entries.join());
    if (reason !== undefined) throw dnsErrors.ERR_DNS_SET_SERVERS_FAILED(reason, servers);
  }

  /** One address of each family at most, in either order. A family left out goes back to any. */
  setLocalAddress(first: string, second?: string): void {
    const given = [
      check.string('ipv4', first),
      ...(second === undefined ? [] : [check.string('ipv6', second)]),
    ];
    const families = given.map(isIP);
    if (families.includes(0)) throw dnsErrors.ERR_INVALID_ARG_VALUE('Invalid IP address.');
    if (families[0] === families[1]) {
      throw dnsErrors.ERR_INVALID_ARG_VALUE(`Cannot specify two IPv${families[0]} addresses.`);
    }
    for (const address of ['0.0.0.0', '::', ...given])
      native.setLocalAddress(this.#native, address);
  }

  #nextId(): number {
    this.#lastId = (this.#lastId + 1) >>> 0;
    return this.#lastId;
  }

  #expect(
    id: number,
    asked: { type: RecordType; syscall: string; name: string; ttl: boolean },
    done: Answered,
  ): object {
    const { type, syscall, name, ttl } = asked;
    const began = isObserved('dns') ? now() : undefined;
    const request = new Request<Reply>('QUERYWRAP', (_, { code, records }) => {
      const result = code === undefined ? present(type, records, ttl) : undefined;
      if (result === undefined) return done(resolutionError(code ?? 'ENODATA', syscall, name));
      if (began !== undefined) recordEntry('dns', syscall, began, { host: name, ttl, result });
      done(null, result);
    });
    this.#queries.set(id, request);
    return request;
  }

  #answer(id: number, code: string | undefined, records: RawRecord[]): void {
    const request = this.#queries.get(id) as Request<Reply>;
    this.#queries.delete(id);
    settle(request, { code, records });
  }
}

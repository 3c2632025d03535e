// socket.connect(): from options to a name, from the name to addresses, and then to each in turn.
import * as check from 'gyre:internal/check';
import { channel } from 'gyre:internal/diagnostics/channel';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import {
  checkBlockList,
  checkHost,
  checkPort,
  isBlocked,
  isIP,
  NO_PORT,
} from 'gyre:internal/net/address';
import { renormalize } from 'gyre:internal/net/arguments';
import { netErrors } from 'gyre:internal/net/errors';
import {
  checkAttemptTimeout,
  getDefaultAutoSelectFamily,
  getDefaultAutoSelectFamilyAttemptTimeout,
} from 'gyre:internal/net/family-defaults';
import type { Socket } from 'gyre:internal/net/socket';
import { PipeHandle, TcpHandle } from 'gyre:internal/net/socket-handle';
import {
  applyOptions,
  attachHandle,
  extrasOf,
  type Handle,
  localOf,
} from 'gyre:internal/net/socket-state';
import { addressError, EINVAL, ETIMEDOUT, type Status } from 'gyre:internal/net/status';
import type { Done } from 'gyre:internal/net/stream-handle';
import { isObserved, now, recordEntry } from 'gyre:internal/perf/feed';
import { nextTick } from 'gyre:internal/ticks';
import { clearImmediate, type Immediate, setImmediate } from 'gyre:internal/timers/immediate';
import { clearTimeout, setTimeout, type Timeout } from 'gyre:internal/timers/timeout';

// The public module, since programs replace its `lookup`.
const dns = lazy(() => import('gyre:node/dns'));

const ONE_FAMILY: unknown[] = [4, 6, 'IPv4', 'IPv6'];

const newClients = channel('net.client.socket');

/**
 * A subclass that layers its own handle over the connection, as TLS does, defines this. It gets each
 * new TCP or pipe handle, and returns the handle to use, which passes on bind() and connect(). That
 * may be the one it has already, which is `vacant` until it has been given its first.
 */
export const wrapHandle = Symbol('wrapHandle');

type Client = Socket & { [wrapHandle]?(handle: TcpHandle | PipeHandle): Handle };

interface Candidate {
  address: string;
  family: number;
}

type Found = (error: unknown, found?: string | Candidate[], family?: number) => void;
type Lookup = (host: string, options: object, done: Found) => unknown;

export interface ConnectOptions {
  path?: string | null;
  port?: number | string;
  host?: string;
  localAddress?: string;
  localPort?: number;
  family?: number | string;
  hints?: number;
  lookup?: Lookup | null;
  autoSelectFamily?: boolean | null;
  autoSelectFamilyAttemptTimeout?: number | null;
  blockList?: unknown;
}

function giveNewHandle(socket: Client, plain: TcpHandle | PipeHandle): void {
  const old = socket._handle;
  const handle = socket[wrapHandle]?.(plain) ?? plain;
  if (old && old !== handle) {
    if (!old.hasRef()) handle.unref();
    old.owner = null;
    old.close();
  }
  attachHandle(socket, handle);
}

function connectHandle(socket: Socket, address: string, port: number, oncomplete: Done): Status {
  const handle = socket._handle;
  // A mock's connect() returns nothing.
  return handle?.connect ? (handle.connect({ oncomplete }, address, port) ?? 0) : EINVAL;
}

/** Without repeats, and with the families taking turns, starting with the first one's. */
function alternate(found: Candidate[]): Candidate[] {
  const distinct = [...new Map(found.map((each) => [each.address, each])).values()];
  const [first, second = []] = Map.groupBy(distinct, ({ family }) => family).values();
  const turns = Array.from({ length: Math.max(first.length, second.length) }, (_, i) => [
    first[i],
    second[i],
  ]);
  return turns.flat().filter((each) => each !== undefined);
}

/** One call of connect(). It does nothing more once it is abandoned. */
class Dial {
  readonly #socket: Client;
  readonly #options: ConnectOptions;
  readonly #port: number;
  readonly #failures: Error[] = [];
  #patience = 0;
  #candidates: Candidate[] = [];
  #tried = 0;
  #timer: Timeout | undefined;
  #lastChance: Immediate | undefined;

  constructor(socket: Client, options: ConnectOptions, port: number) {
    this.#socket = socket;
    this.#options = options;
    this.#port = port;
    const more = extrasOf(socket);
    more.dial?.abandon();
    more.dial = this;
  }

  abandon(): void {
    this.#stopWaiting();
    extrasOf(this.#socket).dial = undefined;
  }

  get #current(): boolean {
    return extrasOf(this.#socket).dial === this && this.#socket.connecting;
  }

  toPath(path: string): void {
    const fail = (status: Status): void =>
      void this.#socket.destroy(addressError(status, 'connect', path));
    const status = connectHandle(this.#socket, path, NO_PORT, (outcome) => {
      if (!this.#current) return;
      if (outcome) fail(outcome);
      else this.#succeed();
    });
    if (status !== 0) fail(status);
  }

  toAddresses(candidates: Candidate[]): void {
    if (!this.#current) return;
    this.#candidates = candidates;
    if (candidates.length > 1) this.#socket.autoSelectFamilyAttemptedAddresses = [];
    this.#attempt();
  }

  /** With `patience`, every address of the host gets that long in turn. */
  toHost(host: string, patience: number | undefined): void {
    const { family, hints, lookup } = this.#options;
    const either = !ONE_FAMILY.includes(family);
    const query = { family, hints: hints || (either ? dns().default.ADDRCONFIG : 0) };
    const all = either && patience !== undefined;
    this.#patience = patience ?? 0;
    this.#socket._host = host;
    const find = lookup ?? (dns().default.lookup as Lookup);
    find(host, all ? { ...query, all } : query, (error, found, type) => {
      if (error) {
        this.#socket.emit('lookup', error, undefined, undefined, host);
        this.#failSoon(error);
      } else {
        this.#choose(
          host,
          all && Array.isArray(found)
            ? found
            : [{ address: found as string, family: type as number }],
        );
      }
    });
  }

  #choose(host: string, found: Candidate[]): void {
    for (const { address, family } of found) {
      this.#socket.emit('lookup', null, address, family, host);
      if (!this.#current) return;
    }
    const isAddress = (each?: Candidate): boolean =>
      typeof each?.address === 'string' && isIP(each.address) > 0;
    const usable = found.filter(
      (each) => isAddress(each) && (each.family === 4 || each.family === 6),
    );
    if (usable.length > 0) this.toAddresses(alternate(usable));
    else if (!isAddress(found[0]))
      this.#failSoon(netErrors.ERR_INVALID_IP_ADDRESS(found[0]?.address));
    else
      this.#failSoon(
        netErrors.ERR_INVALID_ADDRESS_FAMILY(found[0].family, host, this.#options.port),
      );
  }

  /** A program's own `lookup` may answer before the program has had the chance to listen. */
  #failSoon(error: unknown): void {
    nextTick(() => this.#current && this.#socket.destroy(error));
  }

  #attempt(): void {
    const socket = this.#socket;
    const port = this.#port;
    const turn = this.#tried++;
    const { address, family } = this.#candidates[turn];
    if (turn > 0) giveNewHandle(socket, new TcpHandle());
    const refusal = this.#prepare(address, family);
    if (refusal) {
      this.#moveOn(refusal);
      return;
    }
    socket.emit('connectionAttempt', address, port, family);
    if (!this.#current) return;
    socket.autoSelectFamilyAttemptedAddresses?.push(`${address}:${port}`);

    const began = isObserved('net') ? now() : undefined;
    const failed = (status: Status, local?: string): void => {
      const error = addressError(status, 'connect', address, port, local);
      if (local !== undefined) Object.assign(error, this.#localEnd());
      socket.emit('connectionAttemptFailed', address, port, family, error);
      this.#moveOn(error);
    };
    const status = connectHandle(socket, address, port, (outcome) => {
      if (!this.#current || this.#tried !== turn + 1) return;
      const { localAddress, localPort } = this.#options;
      if (outcome)
        return failed(
          outcome,
          localAddress && localPort ? `${localAddress}:${localPort}` : undefined,
        );
      if (began !== undefined) recordEntry('net', 'connect', began, { host: address, port });
      this.#succeed();
    });
    if (status !== 0) {
      const local = localOf(socket);
      failed(status, `${local.address}:${local.port}`);
    } else if (this.#tried < this.#candidates.length) {
      this.#limit(address, family);
    }
  }

  #localEnd(): object {
    const { localAddress, localPort } = this.#options;
    return localAddress || localPort ? { localAddress, localPort } : {};
  }

  /** Answers with the reason if this address is not to be tried. */
  #prepare(address: string, family: number): Error | undefined {
    if (isBlocked(extrasOf(this.#socket).blockList, address))
      return netErrors.ERR_IP_BLOCKED(address);
    const { localAddress, localPort } = this.#options;
    if (!localAddress && !localPort) return undefined;
    const from = localAddress || (family === 4 ? '0.0.0.0' : '::');
    const status =
      isIP(from) === family
        ? this.#socket._handle?.bind?.(from, (localPort ?? 0) & 0xffff)
        : EINVAL;
    return status ? addressError(status, 'bind', from, localPort) : undefined;
  }

  #limit(address: string, family: number): void {
    const expire = (): void => {
      this.#socket.emit('connectionAttemptTimeout', address, this.#port, family);
      this.#moveOn(addressError(ETIMEDOUT, 'connect', address, this.#port));
    };
    // After a stall the connection may be there already, so the loop polls once more.
    this.#timer = setTimeout(() => {
      this.#lastChance = setImmediate(expire);
    }, this.#patience);
  }

  #stopWaiting(): void {
    clearTimeout(this.#timer);
    if (this.#lastChance) clearImmediate(this.#lastChance);
  }

  #moveOn(failure: Error): void {
    if (!this.#current) return;
    this.#stopWaiting();
    const failures = this.#failures;
    failures.push(failure);
    if (this.#tried < this.#candidates.length) {
      this.#attempt();
    } else if (failures.length === 1) {
      this.#socket.destroy(failure);
    } else {
      const { code } = failures[0] as Error & { code?: string };
      this.#socket.destroy(Object.assign(new AggregateError(failures), { code }));
    }
  }

  #succeed(): void {
    const socket = this.#socket;
    this.abandon();
    socket.connecting = false;
    applyOptions(socket);
    socket._unrefTimer();
    socket.emit('connect');
    socket.emit('ready');
    if (!socket.destroyed && !socket.isPaused()) socket.read(0);
  }
}

function dialTcp(socket: Client, options: ConnectOptions): void {
  const { localAddress, localPort, lookup, port } = options;
  const host = checkHost('options.host', options.host || 'localhost');
  if (localAddress && !isIP(localAddress)) throw netErrors.ERR_INVALID_IP_ADDRESS(localAddress);
  if (localPort) check.number('options.localPort', localPort);
  if (port !== undefined && typeof port !== 'number' && typeof port !== 'string') {
    throw errors.ERR_INVALID_ARG_TYPE('options.port', ['number', 'string'], port);
  }
  const portNumber = checkPort(port ?? 0);
  const everyAddress = check.boolean(
    'options.autoSelectFamily',
    options.autoSelectFamily ?? getDefaultAutoSelectFamily(),
  );
  const patience = checkAttemptTimeout(
    'options.autoSelectFamilyAttemptTimeout',
    options.autoSelectFamilyAttemptTimeout ?? getDefaultAutoSelectFamilyAttemptTimeout(),
  );
  const more = extrasOf(socket);
  if (more.bound && (localAddress !== undefined || localPort !== undefined)) {
    const reason = 'localAddress and localPort cannot be used with an adopted bound socket';
    throw errors.ERR_INVALID_ARG_VALUE('options', options, reason);
  }
  more.blockList = checkBlockList('options.blockList', options.blockList) ?? more.blockList;
  const family = isIP(host);
  if (!family && lookup !== undefined && lookup !== null) check.func('options.lookup', lookup);

  begin(socket, TcpHandle);
  const dial = new Dial(socket, options, portNumber);
  if (!family)
    dial.toHost(host, everyAddress && !localAddress && !more.bound ? patience : undefined);
  else if (more.bound) dial.toAddresses([{ address: host, family }]);
  else nextTick(() => dial.toAddresses([{ address: host, family }]));
}

function begin(socket: Client, Kind: typeof TcpHandle | typeof PipeHandle): void {
  if (socket.destroyed) {
    socket._handle = null;
    socket._peername = null;
    socket._undestroy();
    extrasOf(socket).bound = false;
  }
  if (socket._handle && !socket._handle.vacant) socket._unrefTimer();
  else giveNewHandle(socket, new Kind());
  socket.connecting = true;
}

export function connect(socket: Client, args: readonly unknown[]): void {
  const [options, callback] = renormalize<ConnectOptions>(args);
  if (newClients.hasSubscribers) newClients.publish({ socket });
  if (options.port === undefined && (options.path === undefined || options.path === null)) {
    throw errors.ERR_MISSING_ARGS(['options', 'port', 'path']);
  }
  if (callback) socket.once('connect', callback);
  if (!options.path) {
    dialTcp(socket, options);
    return;
  }
  const path = check.string('options.path', options.path);
  begin(socket, PipeHandle);
  new Dial(socket, options, NO_PORT).toPath(path);
}

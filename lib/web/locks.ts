// Web Locks: navigator.locks and worker_threads.locks, among the threads of one process.
import * as check from 'gyre:internal/check';
import { drain } from 'gyre:internal/dispatch';
import { defineErrors, errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/locks';
import { type AbortSignal, isAbortSignal } from 'gyre:web/abort';
import { DOMException } from 'gyre:web/dom-exception';
import { defineInterface, toDictionary } from 'gyre:web/idl';

const lockErrors = defineErrors({
  ERR_INVALID_ARG_VALUE: [
    TypeError,
    (mode: string) => `mode '${mode}' is not a valid enum value of type LockMode.`,
  ],
});

interface Options {
  ifAvailable: boolean;
  mode: string;
  signal: AbortSignal | undefined;
  steal: boolean;
}

const PERMIT = Symbol('permit');

class Lock {
  readonly #name: string;
  readonly #mode: string;

  constructor(permit: symbol, name: string, mode: string) {
    if (permit !== PERMIT) throw errors.ERR_ILLEGAL_CONSTRUCTOR();
    this.#name = name;
    this.#mode = mode;
  }

  get name(): string {
    return this.#name;
  }

  get mode(): string {
    return this.#mode;
  }
}

function findConflict(name: string, options: Options): string | undefined {
  const { ifAvailable, mode, signal, steal } = options;
  if (name.startsWith('-')) return 'Lock name may not start with hyphen';
  if (steal && ifAvailable) return 'ifAvailable and steal are mutually exclusive';
  if (steal && mode === 'shared') return 'mode: "shared" and steal are mutually exclusive';
  if (signal && (steal || ifAvailable)) return 'signal cannot be used with steal or ifAvailable';
  return undefined;
}

function readOptions(name: string, given: unknown): Options {
  const {
    ifAvailable,
    mode = 'exclusive',
    signal,
    steal,
  } = toDictionary('options', given as Options);
  const options = { ifAvailable: !!ifAvailable, mode: `${mode}`, signal, steal: !!steal };
  if (options.mode !== 'exclusive' && options.mode !== 'shared') {
    throw lockErrors.ERR_INVALID_ARG_VALUE(options.mode);
  }
  if (signal !== undefined && !isAbortSignal(signal)) {
    throw errors.ERR_INVALID_ARG_TYPE('options.signal', 'AbortSignal', signal);
  }
  signal?.throwIfAborted();
  const conflict = findConflict(name, options);
  if (conflict !== undefined) throw new DOMException(conflict, 'NotSupportedError');
  return options;
}

/** By ticket. Each is told true when its lock is granted, and false when it is stolen. */
const claims = new Map<number, (granted: boolean) => void>();
let lastTicket = 0;

function readNews(): void {
  for (const [ticket, granted] of native.takeNews()) claims.get(ticket)?.(granted);
}

const listen = once((): void =>
  native.listen(() => {
    readNews();
    drain();
  }),
);

async function hold(
  name: string,
  { ifAvailable, mode, signal, steal }: Options,
  work: (lock: Lock | null) => unknown,
): Promise<unknown> {
  listen();
  const ticket = ++lastTicket;
  if (!native.request(name, ticket, mode === 'exclusive', steal, !ifAvailable)) return work(null);
  const grant = Promise.withResolvers<void>();
  const outcome = Promise.withResolvers<unknown>();
  const abort = (): void => grant.reject(signal?.reason);
  claims.set(ticket, (granted) => {
    if (granted) grant.resolve();
    else outcome.reject(new DOMException('The operation was aborted', 'AbortError'));
  });
  signal?.addEventListener('abort', abort);
  grant.promise
    .then(() => {
      signal?.throwIfAborted();
      return work(new Lock(PERMIT, name, mode));
    })
    .then(outcome.resolve, outcome.reject);
  readNews();
  try {
    return await outcome.promise;
  } finally {
    signal?.removeEventListener('abort', abort);
    claims.delete(ticket);
    native.release(name, ticket);
    readNews();
  }
}

class LockManager {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  async request(name: unknown, options: unknown, callback: unknown = undefined): Promise<unknown> {
    const work = check.func('callback', callback ?? options) as (lock: Lock | null) => unknown;
    const text = `${name}`;
    return hold(text, readOptions(text, callback === undefined ? undefined : options), work);
  }

  async query(): Promise<object> {
    const snapshot = { held: [] as object[], pending: [] as object[] };
    for (const { name, exclusive, held, thread } of native.entries()) {
      const mode = exclusive ? 'exclusive' : 'shared';
      const clientId = `node-${process.pid}-${thread}`;
      snapshot[held ? 'held' : 'pending'].push({ name, mode, clientId });
    }
    return snapshot;
  }
}

defineInterface(Lock);
defineInterface(LockManager);

export const locks: LockManager = Object.create(LockManager.prototype);

// tls.connect().
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { isIP } from 'gyre:internal/net/address';
import { normalizeArgs } from 'gyre:internal/net/arguments';
import type { ConnectOptions } from 'gyre:internal/net/dial';
import { process } from 'gyre:internal/process/process';
import type { Duplex } from 'gyre:internal/stream/duplex';
import type { Demands } from 'gyre:internal/tls/client-side';
import {
  CONTEXT_OPTIONS,
  createSecureContext,
  type SecureContext,
} from 'gyre:internal/tls/context';
import { defaults } from 'gyre:internal/tls/defaults';
import { trusted } from 'gyre:internal/tls/roots';
import { TLSSocket, type TlsOptions } from 'gyre:internal/tls/socket';

// The public module, since programs replace its createSecureContext() and checkServerIdentity().
const tls = lazy(() => import('gyre:node/tls'));

export interface ClientOptions extends TlsOptions, ConnectOptions, Partial<Demands> {
  socket?: Duplex;
  timeout?: number;
}

/** Network mocks find it by its description, to repeat the connection or waive its checks. */
const connectOptions = Symbol('connect-options');

const warnOfNoVerification = once(() =>
  process.emitWarning(
    "Setting the NODE_TLS_REJECT_UNAUTHORIZED environment variable to '0' makes TLS connections " +
      'and HTTPS requests insecure by disabling certificate verification.',
  ),
);

function verifiesByDefault(): boolean {
  if (process.env.NODE_TLS_REJECT_UNAUTHORIZED !== '0') return true;
  warnOfNoVerification();
  return false;
}

/** Making a context costs about as much as a handshake, so clients with no wishes share one. */
const usual: { context?: SecureContext; madeFrom: unknown[] } = { madeFrom: [] };

function contextFor(options: ClientOptions): SecureContext {
  const { createSecureContext: create } = tls().default;
  if (
    create !== createSecureContext ||
    CONTEXT_OPTIONS.some((name) => options[name] !== undefined)
  ) {
    return create({ ciphers: defaults.DEFAULT_CIPHERS, ...options });
  }
  const { DEFAULT_CIPHERS, DEFAULT_ECDH_CURVE, DEFAULT_MIN_VERSION, DEFAULT_MAX_VERSION } =
    defaults;
  const inputs = [
    DEFAULT_CIPHERS,
    DEFAULT_ECDH_CURVE,
    DEFAULT_MIN_VERSION,
    DEFAULT_MAX_VERSION,
    trusted.current,
  ];
  if (
    usual.context === undefined ||
    inputs.some((input, index) => input !== usual.madeFrom[index])
  ) {
    usual.context = createSecureContext();
    usual.madeFrom = inputs;
  }
  return usual.context;
}

function demandsOf(options: ClientOptions): Demands {
  const { checkServerIdentity = tls().default.checkServerIdentity, minDHSize = 1024 } = options;
  return {
    ...options,
    checkServerIdentity: check.func('options.checkServerIdentity', checkServerIdentity),
    minDHSize: check.number('options.minDHSize', minDHSize, { min: 1 }),
  };
}

function leftEarly({ path, host, port, localAddress }: ClientOptions): Error {
  const message = 'Client network socket disconnected before secure TLS connection was established';
  return Object.assign(new Error(message), { code: 'ECONNRESET', path, host, port, localAddress });
}

export function connect(...args: unknown[]): TLSSocket {
  const [place, callback] = normalizeArgs<ClientOptions>(args);
  const more = args.slice(1, 3).find((each) => typeof each === 'object' && each !== null);
  const options: ClientOptions = { ...place, ...more };
  const { servername, timeout } = options;
  const demands = demandsOf(options);
  const secureContext = options.secureContext || contextFor(options);
  if (servername && isIP(check.string('name', servername))) {
    const reason = 'Setting the TLS ServerName to an IP address is not permitted.';
    throw errors.ERR_INVALID_ARG_VALUE('options.servername', servername, reason);
  }
  const rejectUnauthorized =
    'rejectUnauthorized' in options ? options.rejectUnauthorized !== false : verifiesByDefault();

  const socket = new TLSSocket(options.socket, {
    ...options,
    isServer: false,
    secureContext,
    rejectUnauthorized,
    demands,
  });
  Object.assign(socket, { [connectOptions]: demands });
  socket._releaseControl();
  if (callback) socket.once('secureConnect', callback);
  socket.prependListener('end', () => {
    if (socket._secureEstablished || socket._hadError) return;
    socket._hadError = true;
    socket.destroy(leftEarly(options));
  });
  if (socket.destroyed) return socket;
  if (servername) socket.setServername(servername);
  if (options.socket) {
    socket._start();
    return socket;
  }
  try {
    if (timeout) socket.setTimeout(timeout);
    return socket.connect(options, socket._start);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

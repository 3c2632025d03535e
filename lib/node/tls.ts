// node:tls
import type { Listener } from 'gyre:internal/events/emitter';
import { convertALPNProtocols } from 'gyre:internal/tls/alpn';
import { connect } from 'gyre:internal/tls/connect';
import { createSecureContext, getCiphers, SecureContext } from 'gyre:internal/tls/context';
import { defaults } from 'gyre:internal/tls/defaults';
import { checkServerIdentity } from 'gyre:internal/tls/identity';
import {
  getCACertificates,
  rootCertificates,
  setDefaultCACertificates,
} from 'gyre:internal/tls/roots';
import { Server, type ServerOptions } from 'gyre:internal/tls/server';
import { TLSSocket } from 'gyre:internal/tls/socket';

const tls = Object.assign(defaults, {
  getCiphers,
  /** None, since OpenSSL is built without them. */
  getCertificateCompressionAlgorithms: (): string[] => [],
  getCACertificates,
  setDefaultCACertificates,
  convertALPNProtocols,
  checkServerIdentity,
  createSecureContext,
  SecureContext,
  TLSSocket,
  Server,
  createServer(options?: ServerOptions | Listener, listener?: Listener): Server {
    return new Server(options, listener);
  },
  connect,
});
Object.defineProperty(tls, 'rootCertificates', { get: rootCertificates, enumerable: true });

export default tls;

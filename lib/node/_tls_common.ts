// node:_tls_common, an old way to part of node:tls.
import tls from 'gyre:node/tls';

const { SecureContext, createSecureContext } = tls;

export default { SecureContext, createSecureContext };

// node:_tls_wrap, an old way to part of node:tls.
import tls from 'gyre:node/tls';

const { TLSSocket, Server, createServer, connect } = tls;

export default { TLSSocket, Server, createServer, connect };

// Certificates made for the run, and TLS servers and connections that end with their test.
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const tls = require('node:tls');
const { listening } = require('./sockets.js');

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gyre-tls-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

const openssl = (...args) => execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });

function certify(name, issuer, ...extensions) {
  const base = path.join(fs.mkdtempSync(path.join(folder, 'pair-')), 'own');
  const [keyFile, certFile] = [`${base}.key`, `${base}.pem`];
  openssl(
    ...'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc'.split(' '),
    ...['-subj', `/CN=${name}`, '-keyout', keyFile, '-out', certFile],
    ...(issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : []),
    ...extensions.flatMap((extension) => ['-addext', extension]),
  );
  const [key, cert] = [keyFile, certFile].map((file) => fs.readFileSync(file, 'utf8'));
  return { key, cert, keyFile, certFile };
}

/** With no issuer, a root. */
const makeAuthority = (name, issuer) => certify(name, issuer, 'basicConstraints=critical,CA:true');

/** With no issuer, self-signed. */
const makeLeaf = (name, issuer, altNames = `DNS:${name}`) =>
  certify(name, issuer, `subjectAltName=${altNames}`);

const authority = makeAuthority('Test authority');
const localhost = makeLeaf('localhost', authority, 'DNS:localhost,IP:127.0.0.1');

/** `kind` is the module whose server is wanted. It has the certificate of `localhost`. */
async function serveSecurely(t, options, listener, kind = tls) {
  const { key, cert } = localhost;
  const server = await listening(t, kind.createServer({ key, cert, ...options }, listener));
  return Object.assign(server, { port: server.address().port });
}

/** It trusts `authority`. */
function dial(t, server, options) {
  const { port } = server.address();
  const socket = tls.connect({ host: '127.0.0.1', port, ca: authority.cert, ...options });
  t.after(() => socket.destroy());
  return socket;
}

/** Both ends of a new connection, after its handshake. */
async function shakeHands(t, server, options) {
  const client = dial(t, server, options);
  const [[accepted]] = await Promise.all([
    once(server, 'secureConnection'),
    once(client, 'secureConnect'),
  ]);
  return { client, accepted };
}

module.exports = {
  authority,
  dial,
  localhost,
  makeAuthority,
  makeLeaf,
  openssl,
  serveSecurely,
  shakeHands,
};

// Mutual TLS between services: trust, client certificates, keep-alive, and rotating a certificate live.
const assert = require('node:assert/strict');
const { X509Certificate } = require('node:crypto');
const https = require('node:https');
const zlib = require('node:zlib');
const axios = require('axios');
const { certificate } = require('./lib/servers.cjs');
const { close, listen } = require('./lib/util.cjs');

async function main() {
  const [first, second, caller] = [certificate(), certificate(), certificate('billing')];
  let handshakes = 0;
  const server = https
    .createServer(
      { ...first, ca: caller.cert, requestCert: true, rejectUnauthorized: false },
      (req, res) => {
        if (!req.socket.authorized) return res.writeHead(403).end();
        if (req.url === '/old') return res.writeHead(307, { location: '/echo' }).end();
        if (req.url === '/silent') return;
        res.writeHead(200, {
          'content-encoding': 'br',
          'x-caller': req.socket.getPeerCertificate().subject.CN,
        });
        req.pipe(zlib.createBrotliCompress()).pipe(res);
      },
    )
    .on('secureConnection', () => handshakes++);
  const baseURL = `https://localhost:${await listen(server)}`;
  const client = (tls) =>
    axios.create({
      baseURL,
      proxy: false,
      httpsAgent: new https.Agent({ keepAlive: true, ...tls }),
    });

  const trusted = client({ ca: first.cert, ...caller });
  for (let i = 0; i < 10; i++) {
    const { data, headers } = await trusted.post('/echo', { invoice: i, text: 'é'.repeat(20000) });
    assert.deepEqual([data.invoice, data.text.length, headers['x-caller']], [i, 20000, 'billing']);
  }
  assert.equal(handshakes, 1, 'keep-alive should reuse one connection');
  assert.deepEqual((await trusted.post('/old', { kept: true })).data, { kept: true });
  await assert.rejects(trusted.get('/silent', { timeout: 100 }), { code: 'ECONNABORTED' });
  await assert.rejects(client({ ca: first.cert }).get('/echo'), { status: 403 });
  await assert.rejects(client({}).get('/echo'), { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
  await assert.rejects(client({ ca: first.cert, servername: 'other.test' }).get('/echo'), {
    code: 'ERR_TLS_CERT_ALTNAME_INVALID',
  });

  server.setSecureContext({ ...second, ca: caller.cert });
  let seen;
  const pinned = client({
    ca: second.cert,
    ...caller,
    checkServerIdentity(_host, cert) {
      seen = cert.fingerprint256;
    },
  });
  assert.equal((await pinned.post('/echo', 'rotated')).data, 'rotated');
  assert.equal(seen, new X509Certificate(second.cert).fingerprint256);
  await close(server);
  console.log('ok axios-https');
}
main();

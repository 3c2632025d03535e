// A login service: passwords hashed off the loop, tokens signed with four algorithms.
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const http = require('node:http');
const { promisify } = require('node:util');
const express = require('express');
const jwt = require('jsonwebtoken');
const { close, listen } = require('./lib/util.cjs');

const hashers = {
  scrypt: (password, salt) => promisify(crypto.scrypt)(password, salt, 32),
  pbkdf2: (password, salt) => promisify(crypto.pbkdf2)(password, salt, 300_000, 32, 'sha256'),
};

async function main() {
  const rsa = await promisify(crypto.generateKeyPair)('rsa', { modulusLength: 2048 });
  const ec = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keys = {
    RS256: rsa,
    PS256: rsa,
    ES256: ec,
    HS256: { privateKey: 'shared secret', publicKey: 'shared secret' },
  };
  const users = {};
  for (const [name, hasher] of Object.entries(hashers)) {
    const salt = crypto.randomBytes(16);
    users[name] = { salt, hash: await hasher('correct horse', salt) };
  }
  const app = express().use(express.urlencoded());
  app.post('/login', async ({ body: { user, password, algorithm } }, res) => {
    if (!crypto.timingSafeEqual(await hashers[user](password, users[user].salt), users[user].hash))
      return res.sendStatus(401);
    res.send(
      jwt.sign({ sub: user }, keys[algorithm].privateKey, {
        algorithm,
        expiresIn: '1m',
        jwtid: crypto.randomUUID(),
      }),
    );
  });
  app.get('/me/:algorithm', (req, res) => {
    const { algorithm } = req.params;
    jwt.verify(
      req.get('x-token'),
      keys[algorithm].publicKey,
      { algorithms: [algorithm] },
      (error, claims) => res.status(error ? 403 : 200).send(error?.message ?? claims.sub),
    );
  });
  const server = http.createServer(app);
  const base = `http://127.0.0.1:${await listen(server)}`;
  const login = async (form) =>
    (await fetch(`${base}/login`, { method: 'POST', body: new URLSearchParams(form) })).text();
  const me = async (algorithm, token) =>
    (await fetch(`${base}/me/${algorithm}`, { headers: { 'x-token': token } })).text();

  await Promise.all(
    Object.keys(keys).flatMap((algorithm) =>
      Object.keys(users).map(async (user) => {
        const token = await login({ user, password: 'correct horse', algorithm });
        assert.equal(await me(algorithm, token), user);
        const [header, , signature] = token.split('.');
        assert.equal(
          await me(
            algorithm,
            `${header}.${Buffer.from('{"sub":"root"}').toString('base64url')}.${signature}`,
          ),
          'invalid signature',
        );
      }),
    ),
  );
  assert.equal(
    await login({ user: 'scrypt', password: 'wrong', algorithm: 'HS256' }),
    'Unauthorized',
  );
  const pem = ec.privateKey.export({ type: 'pkcs8', format: 'pem' });
  assert.equal(
    await me('ES256', jwt.sign({}, pem, { algorithm: 'ES256', expiresIn: -1 })),
    'jwt expired',
  );

  let turns = 0;
  const heartbeat = setInterval(() => turns++, 1);
  await Promise.all(Object.values(hashers).map((hasher) => hasher('password', 'salt')));
  clearInterval(heartbeat);
  assert.ok(turns >= 3, `hashing blocked the loop: ${turns} timer runs`);
  const known = crypto.scryptSync('password', 'NaCl', 8, { N: 1024, r: 8, p: 16 }); // RFC 7914, section 12
  assert.equal(known.toString('hex'), 'fdbabe1c9d347200');
  await close(server);
  console.log('ok express-login');
}
main();

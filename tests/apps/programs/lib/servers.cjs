// Real servers and certificates, made with the programs on PATH.
'use strict';
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const postgres = require('../../../support/postgres.mts');
const { tempDir } = require('./util.cjs');

function need(command, hint) {
  const file = process.env.PATH.split(':')
    .map((dir) => `${dir}/${command}`)
    .find((f) => fs.existsSync(f));
  if (!file) throw new Error(`${command} is not on PATH: ${hint}`);
  return file;
}

// Start a server, wait for its ready line, and resolve to a function that stops it.
function start([command, ...args], cwd, ready) {
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = new Promise((resolve) => child.on('close', resolve));
  process.on('exit', () => child.kill('SIGQUIT'));
  function stop() {
    child.kill('SIGINT');
    return closed;
  }
  return new Promise((resolve, reject) => {
    let log = '';
    const read = (chunk) => {
      log += chunk;
      if (ready.test(log)) resolve(stop);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('error', reject);
    closed.then(() => reject(new Error(`${command} ended before it was ready:\n${log}`)));
  });
}

// A self-signed certificate for localhost and 127.0.0.1.
exports.certificate = function certificate(name = 'localhost', dir = tempDir()) {
  const [keyFile, certFile] = [`${dir}/${name}.key`, `${dir}/${name}.crt`];
  execFileSync(
    need('openssl', 'install the openssl package'),
    [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-nodes',
      '-days',
      '2',
      '-subj',
      `/CN=${name}`,
      '-addext',
      'subjectAltName=DNS:localhost,IP:127.0.0.1',
      '-addext',
      'basicConstraints=critical,CA:FALSE',
      '-keyout',
      keyFile,
      '-out',
      certFile,
    ],
    { stdio: 'pipe' },
  );
  return { key: fs.readFileSync(keyFile), cert: fs.readFileSync(certFile) };
};

exports.startRedis = async function startRedis(port) {
  const server = need('redis-server', 'install the redis-server package');
  port ??= await postgres.freePort();
  const command = [
    server,
    '--port',
    `${port}`,
    '--bind',
    '127.0.0.1',
    '--save',
    '',
    '--requirepass',
    'sesame',
  ];
  return {
    port,
    password: 'sesame',
    stop: await start(command, tempDir(), /ready to accept connections/i),
  };
};

// PostgreSQL with TLS and SCRAM-SHA-256.
exports.startPostgres = async function startPostgres() {
  const tls = exports.certificate();
  const { port, [Symbol.asyncDispose]: stop } = await postgres.startPostgres({ tls });
  return {
    host: '127.0.0.1',
    port,
    user: 'app',
    password: 'secret',
    database: 'postgres',
    ca: tls.cert,
    stop,
  };
};

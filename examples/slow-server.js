// A server with three faults, and a client that meets them. docs/doctor.md finds and fixes them:
//   gyre doctor --html report.html examples/slow-server.js
const { pbkdf2 } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

function isValidName(name) {
  return /^(\w+\s?)+$/.test(name);
}

function hashPassword(password, done) {
  pbkdf2(password, 'salt', 100_000, 64, 'sha512', done);
}

async function waitForCache() {
  let warm = false;
  setTimeout(() => (warm = true), 10);
  for (const giveUp = Date.now() + 600; !warm && Date.now() < giveUp; ) await null;
  return warm;
}

const server = http.createServer(async function route(req, res) {
  const { pathname, searchParams } = new URL(req.url, 'http://localhost');
  if (pathname === '/signup') res.end(`${isValidName(searchParams.get('name'))}`);
  else if (pathname === '/login') hashPassword('secret', () => res.end('welcome'));
  else if (pathname === '/home') res.end(`${await waitForCache()}`);
  else res.end('ok');
});

function get(path) {
  const request = http.get({ ...server.address(), host: '127.0.0.1', path, agent: false });
  return once(request, 'response').then(([response]) => once(response.resume(), 'end'));
}

server.listen(0, '127.0.0.1', async () => {
  for (const path of ['/', `/signup?name=${'a'.repeat(25)}!`, '/', '/home']) {
    await get(path);
    await sleep(200);
  }
  await Promise.all(Array.from({ length: 16 }, () => get('/login')));
  server.close();
});

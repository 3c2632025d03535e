// One small file is read while 24 password hashes are waiting for threads.
//
//     gyre examples/login-storm.js                  the read has a lane of its own
//     gyre --pool shared examples/login-storm.js    it waits behind the hashes, as in Node
const { pbkdf2 } = require('node:crypto');
const { readFile } = require('node:fs');

const LOGINS = 24;
let hashed = 0;
for (let i = 0; i < LOGINS; i++) pbkdf2('secret', 'salt', 100_000, 64, 'sha512', () => hashed++);

const start = performance.now();
readFile(__filename, () => {
  const waited = (performance.now() - start).toFixed(1);
  console.log(`the file took ${waited} ms, and came after ${hashed} of ${LOGINS} hashes`);
});

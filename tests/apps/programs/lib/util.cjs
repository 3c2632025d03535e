// Small things every program needs. Built-in modules are loaded on first use,
// so a program depends only on the ones its own work calls for.
'use strict';

// A new folder, removed when the process exits.
exports.tempDir = function tempDir() {
  const fs = require('node:fs');
  const dir = fs.realpathSync(fs.mkdtempSync(`${process.env.TMPDIR || '/tmp'}/app-`));
  process.on('exit', () => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
};

// Listen on an ephemeral loopback port and resolve to its number.
exports.listen = (server) =>
  new Promise((resolve, reject) => {
    server.once('error', reject).listen(0, '127.0.0.1', () => resolve(server.address().port));
  });

exports.close = (server) =>
  new Promise((resolve, reject) => {
    server.close((error) => (error ? reject(error) : resolve()));
  });

exports.sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Poll until test() is truthy; fail by name rather than hang.
exports.until = async function until(what, test, ms = 8000) {
  for (const deadline = Date.now() + ms; !(await test()); await exports.sleep(10)) {
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`);
  }
};

// No argument may crash the process. Errors, thrown or emitted, are all in order.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../../support/scratch.js');
const subjects = require('./subjects.js');

const MODULES =
  `assert async_hooks buffer child_process console crypto dgram diagnostics_channel dns
  events fs fs/promises http http2 https module net os path perf_hooks process querystring readline
  stream stream/consumers stream/promises stream/web string_decoder timers timers/promises tls tty url
  util util/types v8 vm worker_threads zlib`.split(/\s+/);

function survive(t, names) {
  const at = scratch(t);
  const { status, signal, stderr } = spawnSync(
    process.execPath,
    [path.join(__dirname, 'caller.js'), ...names],
    {
      cwd: at('.'),
      env: { ...process.env, PATH: at('.') },
      encoding: 'utf8',
      timeout: 120_000,
      killSignal: 'SIGKILL',
      maxBuffer: 2 ** 28,
    },
  );
  const latest = fs.readFileSync(at('calling'), 'utf8');
  assert.match(
    latest,
    /^survived [1-9]/,
    `${signal ?? status} in ${latest}\n${stderr.slice(-1500)}`,
  );
}

for (const name of [...MODULES, ...Object.keys(subjects)]) test(name, (t) => survive(t, [name]));

// Each program does real work with unmodified packages, and checks itself. None calls
// process.exit(), so a loop that does not drain fails by time-out.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { globSync } = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { promisify } = require('node:util');

const cwd = path.join(__dirname, 'programs');

describe('real packages', { concurrency: 2 }, () => {
  for (const file of globSync('*.{cjs,mjs,ts}', { cwd })) {
    const { name } = path.parse(file);
    test(name, async () => {
      const settings = { cwd, timeout: 60_000, env: { ...process.env, NO_COLOR: '1' } };
      const { stdout } = await promisify(execFile)(process.execPath, [file], settings);
      assert.equal(stdout.trimEnd().split('\n').at(-1), `ok ${name}`);
    });
  }
});

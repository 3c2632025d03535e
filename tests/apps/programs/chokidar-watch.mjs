// A development server's file watcher, by kernel events and by polling; closing it frees the loop.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import { watch } from 'chokidar';
import { sleep, tempDir, until } from './lib/util.cjs';

for (const usePolling of [false, true]) {
  const cwd = tempDir();
  await fs.writeFile(`${cwd}/app.js`, 'one');
  const events = [];
  const watcher = watch(cwd, {
    cwd,
    usePolling,
    interval: 20,
    ignored: (path) => path.endsWith('.tmp'),
  });
  watcher.on('all', (event, path) => events.push(`${event} ${path}`));
  await once(watcher, 'ready');
  assert.ok(events.includes('add app.js'));

  async function expect(event, action) {
    await sleep(150); // chokidar merges events that come closer together than this
    const from = events.length;
    await action();
    await until(`"${event}" (polling: ${usePolling})`, () => events.includes(event, from), 3000);
  }
  await expect('change app.js', () => fs.appendFile(`${cwd}/app.js`, ' two'));
  await expect('change app.js', async () => {
    // the way editors save
    await fs.writeFile(`${cwd}/app.tmp`, 'replaced whole');
    await fs.rename(`${cwd}/app.tmp`, `${cwd}/app.js`);
  });
  await expect('addDir src/deep', () => fs.mkdir(`${cwd}/src/deep`, { recursive: true }));
  await expect('add src/deep/né.js', () => fs.writeFile(`${cwd}/src/deep/né.js`, 'new'));
  await expect('unlink src/deep/né.js', () => fs.rm(`${cwd}/src`, { recursive: true }));
  assert.ok(!events.some((event) => event.endsWith('.tmp')));
  await watcher.close();
}
console.log('ok chokidar-watch');

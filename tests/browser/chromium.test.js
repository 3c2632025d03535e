// The same programs in real Chromium and in the browser host.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { IN_BROWSER, linesOf } = require('../support/browser-host.js');
const { launchChromium } = require('../support/chromium.js');
const { run } = require('../support/gyre.js');
const { makeRandom } = require('../support/random.js');
const { scratch } = require('../support/scratch.js');
const { generateProgram } = require('./generate.js');

const CASES = path.join(__dirname, '../gyre/ordering/fixtures/browser');
const GENERATED = Number(process.env.GYRE_PROGRAMS ?? 12);

let script = '';
const server = http.createServer((request, response) => {
  const isScript = request.url === '/case.js';
  response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html');
  response.setHeader('cache-control', 'no-store');
  response.end(isScript ? script : '<!doctype html><link rel="icon" href="data:,">');
});
let chromium;
let page;

before(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  chromium = await launchChromium();
  page = await chromium.newPage();
});

after(async () => {
  await chromium?.close();
  server.close();
});

/**
 * Runs in the page. A page never says that it has ended, so this waits for as many lines as gyre
 * printed, and then for a frame and a background task, by when a surplus line would have come.
 */
async function collect(count) {
  const lines = [];
  await new Promise((resolve) => {
    console.log = (...args) => {
      if (lines.push(args.map(String).join(' ')) === count) resolve();
    };
    document.head.append(Object.assign(document.createElement('script'), { src: '/case.js' }));
  });
  await new Promise(requestAnimationFrame);
  await scheduler.postTask(() => {}, { priority: 'background' });
  return lines;
}

async function compare(file) {
  const inGyre = linesOf(run([...IN_BROWSER, file]));
  script = fs.readFileSync(file);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  assert.deepEqual(inGyre, await page.evaluate(`(${collect})(${inGyre.length})`));
  return inGyre;
}

const settings = { timeout: 120_000 };

for (const name of fs.readdirSync(CASES).filter((file) => file.endsWith('.js'))) {
  test(name, settings, () => compare(path.join(CASES, name)));
}

for (let index = 0; index < GENERATED; index++) {
  const random = makeRandom(makeRandom().seed + index);
  test(`the program of seed ${random.seed}`, settings, async (t) => {
    const at = scratch(t, { 'generated.js': generateProgram(random) });
    assert.ok((await compare(at('generated.js'))).includes('end'));
  });
}

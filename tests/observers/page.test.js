const assert = require('node:assert/strict');
const { test } = require('node:test');
const { launchChromium } = require('../support/chromium.js');
const { HOSTILE, complete, hold } = require('../support/doctor.js');

test('the page stands alone in Chromium, in order, with hostile names as text', async (t) => {
  const name = JSON.stringify(HOSTILE);
  const source = `const handlers = { ${name}() {
  ${hold(1000)}; // <b>bold</b>
} };
require('node:crypto').pbkdf2('', '', 50_000, 8, 'sha256', () => setTimeout(handlers[${name}], 300));`;
  const file = '<i>"&amp;.js';
  const run = await complete(t, { [file]: source }, ['doctor', '--html', 'report.html', file]);

  const chromium = await launchChromium();
  t.after(() => chromium.close());
  const page = await chromium.newPage();
  const requests = [];
  await page.send('Network.enable');
  page.on('Network.requestWillBeSent', ({ request }) => requests.push(request.url));
  await page.goto(run.project.url('report.html'));
  const texts = (selector) =>
    page.evaluate(`[...document.querySelectorAll('${selector}')].map((each) => each.textContent)`);

  assert.deepEqual(requests, [run.project.url('report.html')]);
  assert.deepEqual(await texts('script, img, b, i'), []);
  assert.deepEqual(await texts('title'), [`gyre doctor: ${file}`]);
  const [verdict, ...headings] = await texts('h1, h2, h3');
  assert.match(verdict, /^One long callback held the loop/);
  assert.ok(verdict.includes(HOSTILE.slice(0, HOSTILE.indexOf('\u001b'))), verdict);
  assert.match(headings.join('|'), /^Lag over time.*\|Phases\|Lanes\|1\. One long callback/);
  assert.match((await texts('mark'))[0], /^2 {2}Atomics.wait.*<b>bold<\/b>$/);
  assert.ok((await texts('td')).includes('crypto'));
  const { width, height } = await page.evaluate(
    "document.querySelector('.stalled').getBoundingClientRect().toJSON()",
  );
  assert.ok(width > 20 && height > 20, 'the stall shows in the chart');

  await page.screenshot(390, 800);
  assert.ok((await page.evaluate('document.documentElement.scrollWidth')) <= 390);
});

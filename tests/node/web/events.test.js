const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const { addAbortListener, getEventListeners, once } = require('node:events');
const { test } = require('node:test');

test('a dispatch skips listeners that are removed while it runs', () => {
  const target = new EventTarget();
  const calls = [];
  const removed = () => calls.push('removed');
  function first() {
    calls.push('first');
    target.removeEventListener('x', removed);
  }
  target.addEventListener('x', first, { once: true });
  target.addEventListener('x', first);
  target.addEventListener('x', removed);
  target.addEventListener('x', { handleEvent: () => calls.push('object') });
  target.dispatchEvent(new Event('x'));
  target.dispatchEvent(new Event('x'));
  assert.deepStrictEqual(calls, ['first', 'object', 'object']);
});

test('only a cancelable event is canceled, and not by a passive listener', () => {
  for (const [cancelable, passive, proceeds] of [
    [true, false, false],
    [true, true, true],
    [false, false, true],
  ]) {
    const target = new EventTarget();
    target.addEventListener('x', (event) => event.preventDefault(), { passive });
    assert.strictEqual(target.dispatchEvent(new Event('x', { cancelable })), proceeds);
  }
});

test('a signal removes a listener, and events.once waits on a target', async () => {
  const target = new EventTarget();
  const controller = new AbortController();
  target.addEventListener('x', assert.fail, { signal: controller.signal });
  controller.abort();
  assert.deepStrictEqual(getEventListeners(target, 'x'), []);
  const fired = once(target, 'x');
  target.dispatchEvent(new CustomEvent('x', { detail: 7 }));
  assert.strictEqual((await fired)[0].detail, 7);
});

test('every derived signal is aborted before any listener runs', () => {
  const controller = new AbortController();
  const child = AbortSignal.any([controller.signal, controller.signal]);
  const grandchild = AbortSignal.any([child]);
  const seen = [];
  child.onabort = () => seen.push('child');
  grandchild.onabort = () => seen.push('grandchild');
  controller.signal.onabort = (event) => {
    seen.push(grandchild.reason);
    event.stopImmediatePropagation();
  };
  addAbortListener(controller.signal, () => seen.push('unstoppable'));
  controller.abort('why');
  assert.deepStrictEqual(seen, ['why', 'unstoppable', 'child', 'grandchild']);
});

test('a signal works through a Proxy', () => {
  const controller = new AbortController();
  const proxy = new Proxy(controller.signal, {});
  const seen = [];
  proxy.addEventListener('abort', () => seen.push(proxy.aborted, proxy.reason));
  controller.abort('why');
  assert.deepStrictEqual(seen, [true, 'why']);
});

test('a derived signal is collected unless it is listened to', () => {
  async function program() {
    const controller = new AbortController();
    const ignored = new WeakRef(AbortSignal.any([controller.signal]));
    AbortSignal.any([controller.signal]).onabort = () => console.log('heard');
    await new Promise((resolve) => setTimeout(resolve));
    gc();
    console.log(ignored.deref());
    controller.abort();
  }
  const { stdout } = spawnSync(process.execPath, ['--expose-gc', '-e', `(${program})()`]);
  assert.strictEqual(`${stdout}`, 'undefined\nheard\n');
});

test('a time-out aborts with a DOMException', async () => {
  const signal = AbortSignal.any([AbortSignal.timeout(1)]);
  using _keepsLoopAlive = setInterval(() => {}, 1000);
  await once(signal, 'abort');
  const { reason } = signal;
  assert.ok(reason instanceof DOMException && Error.isError(reason));
  assert.deepStrictEqual([reason.name, reason.code], ['TimeoutError', DOMException.TIMEOUT_ERR]);
  assert.match(reason.stack, /^TimeoutError: The operation was aborted due to timeout/);
});

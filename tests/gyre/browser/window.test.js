// The browser host's globals, and what it does about errors.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { IN_BROWSER, printedBy, runInBrowser } = require('../../support/browser-host.js');

test('the global object is a window and an event target', () => {
  const program = () => {
    console.log(window === globalThis, self === window, window instanceof EventTarget, `${window}`);
    addEventListener('ping', function (event) {
      console.log('bubble', this === window, event.target === window);
    });
    window.addEventListener('ping', () => console.log('capture'), true);
    dispatchEvent(new Event('ping'));
    console.log(/node/i.test(navigator.userAgent));
  };
  assert.deepEqual(printedBy(program), [
    'true true true [object Window]',
    'capture',
    'bubble true true',
    'false',
  ]);
});

test("Node's globals and the DOM are absent, and an error says whose they are", () => {
  const program = () => {
    const names = ['process', 'require', 'setImmediate', 'Buffer', 'document', 'mistyped'];
    console.log(names.filter((name) => name in window).length, typeof process);
    for (const name of names) setTimeout(`${name}.use`);
  };
  const { status, stdout, stderr } = runInBrowser(program);
  assert.deepEqual([status, stdout], [1, '0 undefined\n']);
  for (const name of ['process', 'require', 'setImmediate', 'Buffer']) {
    assert.match(stderr, new RegExp(`${name} is not defined: it belongs to the Node host`));
  }
  assert.match(stderr, /document is not defined: it belongs to a real browser's DOM/);
  assert.match(stderr, /mistyped is not defined\n/);
});

test('the Node host has none of the browser host', () => {
  assert.deepEqual(
    ['window', 'self', 'requestAnimationFrame', 'scheduler'].filter((name) => name in globalThis),
    [],
  );
});

test("the web globals work without Node's", async (t) => {
  const server = http.createServer((request, response) => request.pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const program = async (url) => {
    const response = await fetch(url, { method: 'POST', body: new Blob(['é']) });
    const packed = response.body.pipeThrough(new CompressionStream('gzip'));
    const text = await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).text();
    console.log(structuredClone(new Map([[text, btoa('a')]])), new URL('/x', 'a://b').href);
  };
  const code = `(${program})('http://127.0.0.1:${server.address().port}/')`;
  const { stdout } = await promisify(execFile)(process.execPath, [...IN_BROWSER, '-e', code]);
  assert.equal(stdout, "Map(1) { 'é' => 'YQ==' } a://b/x\n");
});

test('an error that no listener cancels is printed, and fails the run once that has ended', () => {
  const { status, stdout, stderr } = runInBrowser(() => {
    addEventListener('error', () => {
      throw new Error('from the listener');
    });
    setTimeout(() => console.log('goes on'));
    Promise.reject(new Error('rejected'));
    throw new Error('thrown');
  });
  assert.deepEqual([status, stdout], [1, 'goes on\n']);
  assert.deepEqual(stderr.match(/^Uncaught.*/gm), [
    'Uncaught Error: from the listener',
    'Uncaught Error: thrown',
    'Uncaught (in promise) Error: rejected',
  ]);
});

test('a rejection that is handled late does not fail the run', () => {
  const { status, stderr } = runInBrowser(() => {
    const promise = Promise.reject('late');
    window.onunhandledrejection = () => setTimeout(() => promise.catch(() => {}));
  });
  assert.deepEqual([status, stderr], [0, 'Uncaught (in promise) late\n']);
});

test("onerror is given the error's parts, at once, from a listener too", () => {
  const program = () => {
    window.onerror = (message, file, line, column, error) => {
      console.log(message, file, line > 0, column > 0, error.name);
      return true;
    };
    const target = new EventTarget();
    target.addEventListener('ping', () => {
      throw new RangeError('far');
    });
    target.dispatchEvent(new Event('ping'));
    console.log('dispatched');
    reportError(new TypeError('told'));
  };
  assert.deepEqual(printedBy(program), [
    'Uncaught RangeError: far [eval] true true RangeError',
    'dispatched',
    'Uncaught TypeError: told [eval] true true TypeError',
  ]);
});

test('a full stack, and values that cannot be shown, are errors like any other', () => {
  const { status, stdout } = runInBrowser(() => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    for (const value of [proxy, Object.create(null), Symbol('thrown'), undefined]) {
      setTimeout(() => {
        throw value;
      });
      Promise.reject(value);
    }
    addEventListener('again', () => dispatchEvent(new Event('again')));
    setTimeout(() => dispatchEvent(new Event('again')));
    requestIdleCallback(() => console.log('goes on'));
  });
  assert.deepEqual([status, stdout], [1, 'goes on\n']);
});

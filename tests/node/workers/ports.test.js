const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const { test } = require('node:test');
const vm = require('node:vm');
const {
  markAsUncloneable,
  moveMessagePortToContext,
  receiveMessageOnPort,
} = require('node:worker_threads');
const { makeRandom } = require('../../support/random.js');
const { randomValue } = require('../../support/values.js');

function channel(t) {
  const made = new MessageChannel();
  t.after(() => made.port1.close());
  return made;
}

function throughPort(t) {
  // A new channel each time, since what a port has carried decides how it writes the next message.
  return (value) => {
    const { port1, port2 } = channel(t);
    port1.postMessage(value);
    return receiveMessageOnPort(port2).message;
  };
}

test('a message arrives as structuredClone() would copy it', (t) => {
  const send = throughPort(t);
  const random = makeRandom();
  for (let round = 0; round < 1500; round++) {
    const value = randomValue(random, round % 4);
    const [arrived, expected] = [send(value), structuredClone(value)];
    assert.deepEqual(arrived, expected, `seed ${random.seed}, round ${round}`);
    assert.deepEqual(Object.keys(arrived ?? 0), Object.keys(expected ?? 0));
  }
});

test('messages of every small size arrive whole', (t) => {
  const send = throughPort(t);
  for (let size = 0; size < 300; size++) {
    const value = { text: 'x'.repeat(size), last: size + 0.5 };
    assert.deepEqual(send(value), value);
  }
});

test('flat objects arrive whole, whatever their size and values', (t) => {
  const send = throughPort(t);
  const random = makeRandom();
  const values = [0, -0, 63, 64, -65, 2 ** 30, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 0.5, NaN, 1n];
  values.push(true, false, null, undefined, '', 'ÿ', 'Ā', 'x'.repeat(64), 'x'.repeat(65));
  for (const value of values) assert.equal(send(value), value);
  for (let round = 0; round < 1500; round++) {
    const entries = Array.from({ length: round % 7 }, (_, index) => [
      random.pick(['', `${index}`, `k${index}`, '__proto__', 'é']),
      random.pick(round % 2 ? ['x'.repeat(random.integer(40, 64))] : values),
    ]);
    const value = Object.fromEntries(entries);
    assert.deepEqual(Object.entries(send(value)), Object.entries(value), `seed ${random.seed}`);
  }
});

test('a getter runs once, and no inherited setter runs', (t) => {
  const send = throughPort(t);
  let reads = 0;
  const value = {
    first: 1,
    get counted() {
      return new Date(++reads);
    },
  };
  assert.deepEqual(send(value), { first: 1, counted: new Date(1) });
  Object.defineProperty(Object.prototype, 'trap', { set: assert.fail, configurable: true });
  t.after(() => delete Object.prototype.trap);
  assert.equal(send({ trap: 1 }).trap, 1);
});

test('an object that only looks plain is sent as what it is', (t) => {
  const send = throughPort(t);
  const disguised = Object.setPrototypeOf(new Date(5), Object.prototype);
  assert.deepEqual(send(disguised), new Date(5));
  assert.throws(() => send(new Proxy({}, {})), { name: 'DataCloneError' });
  const marked = {};
  markAsUncloneable(marked);
  assert.throws(() => send(marked), { name: 'DataCloneError' });
  const twice = { a: 1 };
  const [first, second] = send([twice, twice]);
  assert.equal(first, second);
});

test('both kinds of listener hear a message, in the order added', async (t) => {
  const { port1, port2 } = channel(t);
  const heard = [];
  port2.on('message', (value) => heard.push(value));
  port2.onmessage = (event) => heard.push(event.data, event instanceof MessageEvent);
  port1.postMessage('hello');
  await once(port2, 'message');
  assert.deepEqual(heard, ['hello', 'hello', true]);
});

test('a port holds the loop while it has a listener', (t) => {
  const { port1 } = channel(t);
  assert.equal(port1.hasRef(), false);
  port1.on('message', assert.fail);
  assert.equal(port1.hasRef(), true);
  port1.off('message', assert.fail);
  assert.equal(port1.hasRef(), false);
});

test('a transferred port takes its unread messages along, and its close comes last', async (t) => {
  const carrier = channel(t);
  const { port1, port2 } = new MessageChannel();
  for (const n of [1, 2, 3]) port1.postMessage(n);
  port1.close();
  assert.equal(receiveMessageOnPort(port2).message, 1);
  carrier.port1.postMessage(null, [port2]);
  const { ports } = await new Promise((resolve) =>
    carrier.port2.addEventListener('message', resolve),
  );
  const rest = [];
  await once(
    ports[0].on('message', (n) => rest.push(n)),
    'close',
  );
  assert.deepEqual(rest, [2, 3]);
});

test('a port that is lost on the way is closed', async () => {
  const carrier = new MessageChannel();
  const { port1, port2 } = new MessageChannel();
  carrier.port1.postMessage(port2, [port2]);
  carrier.port2.close();
  await once(port1.on('message', assert.fail), 'close');
});

test('a listener runs in the context in which the port was made', async (t) => {
  const storage = new AsyncLocalStorage();
  const { port1, port2 } = storage.run('made', () => channel(t));
  storage.run('sent', () => port1.postMessage(0));
  const store = await new Promise((resolve) =>
    port2.on('message', () => resolve(storage.getStore())),
  );
  assert.equal(store, 'made');
});

test('a broadcast reaches every other open channel of its name', () => {
  const [sender, one, two, stranger] = ['a', 'a', 'a', 'b'].map(
    (name) => new BroadcastChannel(name),
  );
  sender.postMessage({ n: 1 });
  const got = [sender, one, two, stranger].map((each) => receiveMessageOnPort(each)?.message);
  assert.deepEqual(got, [undefined, { n: 1 }, { n: 1 }, undefined]);
  for (const each of [sender, one, two, stranger]) each.close();
  assert.throws(() => sender.postMessage(0), { name: 'InvalidStateError' });
});

test('a port that is moved to a context makes its messages there', async (t) => {
  const { port1, port2 } = channel(t);
  const context = vm.createContext();
  const moved = moveMessagePortToContext(port2, context);
  port1.postMessage({ n: 1 });
  const { data } = await new Promise((resolve) => {
    moved.onmessage = resolve;
    moved.ref();
    moved.start();
  });
  assert.equal(Object.getPrototypeOf(data), vm.runInContext('Object.prototype', context));
});

test('a port in another context refuses an object of the library', async (t) => {
  const { port1, port2 } = channel(t);
  const moved = moveMessagePortToContext(port2, vm.createContext());
  port1.postMessage({ key: require('node:crypto').createSecretKey('secret') });
  const { data } = await new Promise((resolve) => {
    moved.onmessage = moved.onmessageerror = resolve;
    moved.ref();
    moved.start();
  });
  assert.equal(data.code, 'ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE');
});

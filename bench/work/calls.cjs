// Everyday calls, each in a loop of its own. Prints the geometric mean of their costs in ns, or with
// the argument "each" a line for every call.
const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const { isUtf8 } = require('node:buffer');
const crypto = require('node:crypto');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const querystring = require('node:querystring');
const { Readable } = require('node:stream');
const util = require('node:util');
const v8 = require('node:v8');
const zlib = require('node:zlib');

const words = 'hello wonderful world';
const ascii = 'lorem ipsum dolor '.repeat(57);
const mixed = 'héllo wörld 你好 '.repeat(60);
const [small, kilobyte, mixedBytes] = [words, ascii, mixed].map((text) => Buffer.from(text));
const large = Buffer.from(mixed.repeat(500));
const base64 = kilobyte.toString('base64');
const record = { id: 1, name: 'alice', tags: ['a', 'b'], place: { x: 1.5, y: null } };
const records = Array.from({ length: 100 }, (_, id) => ({ ...structuredClone(record), id }));
const sameRecords = structuredClone(records);
const key = crypto.randomBytes(32);
const gzipped = zlib.gzipSync(kilobyte);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const storage = new AsyncLocalStorage();
const nothing = () => {};
const emitter = new EventEmitter().on('event', nothing);
const target = new EventTarget();
target.addEventListener('event', nothing);
const timer = setTimeout(nothing, 1e6).unref();

async function drain(stream) {
  let count = 0;
  for await (const _ of stream) count++;
  return count;
}

const CALLS = {
  'Buffer.from': () => Buffer.from(ascii),
  'Buffer.from, not ASCII': () => Buffer.from(mixed),
  'Buffer.from, base64': () => Buffer.from(base64, 'base64'),
  'Buffer.byteLength': () => Buffer.byteLength(mixed),
  'Buffer.concat': () => Buffer.concat([small, kilobyte, small]),
  'buffer.toString': () => kilobyte.toString(),
  'buffer.toString, not ASCII': () => mixedBytes.toString(),
  'buffer.toString, hex': () => small.toString('hex'),
  'buffer.toString, large hex': () => large.toString('hex'),
  'buffer.indexOf': () => kilobyte.indexOf('\r\n'),
  'buffer.lastIndexOf': () => large.lastIndexOf('world'),
  'buffer.toJSON': () => small.toJSON(),
  isUtf8: () => isUtf8(mixedBytes),
  'isUtf8, large': () => isUtf8(large),
  atob: () => atob(base64),
  btoa: () => btoa(words),
  'TextEncoder.encode': () => encoder.encode(words),
  'TextDecoder.decode': () => decoder.decode(small),
  'path.join': () => path.join('/a/b', '../c', 'd.js'),
  'path.resolve': () => path.resolve('a', 'b'),
  'path.relative': () => path.relative('/a/b/c', '/a/d/e'),
  'path.extname': () => path.extname('/a/b/c.txt'),
  URL: () => new URL('https://example.com/a/b?x=1&y=2').pathname,
  'URL, with a base': () => new URL('/a?x=1', 'http://localhost').searchParams.get('x'),
  'URL, of an address': () => new URL('http://127.0.0.1:3000/a').port,
  URLSearchParams: () => `${new URLSearchParams({ a: '1', b: 'x y' })}`,
  'querystring.parse': () => querystring.parse('a=1&b=x%20y&c=3'),
  'querystring.stringify': () => querystring.stringify({ a: 1, b: 'x y' }),
  'net.isIPv6': () => net.isIPv6('2001:db8::1'),
  'util.format': () => util.format('%s is %d', words, 4),
  'util.inspect': () => util.inspect(records),
  'assert.deepStrictEqual': () => assert.deepStrictEqual(records, sameRecords),
  structuredClone: () => structuredClone(record),
  createHash: () => crypto.createHash('sha256').update(words).digest('hex'),
  createHmac: () => crypto.createHmac('sha256', key).update(words).digest('base64'),
  randomBytes: () => crypto.randomBytes(16),
  randomInt: () => crypto.randomInt(100),
  randomUUID: () => crypto.randomUUID(),
  gzipSync: () => zlib.gzipSync(kilobyte),
  gunzipSync: () => zlib.gunzipSync(gzipped),
  statSync: () => fs.statSync(__filename),
  readFileSync: () => fs.readFileSync(__filename, 'utf8'),
  readdirSync: () => fs.readdirSync(__dirname),
  emit: () => emitter.emit('event', 1),
  dispatchEvent: () => target.dispatchEvent(new Event('event')),
  'AsyncLocalStorage.run': () => storage.run(1, () => storage.getStore()),
  'setTimeout, cleared': () => clearTimeout(setTimeout(nothing, 1000)),
  'timeout.refresh': () => timer.refresh(),
  'performance.now': () => performance.now(),
  'process.env': () => process.env.PATH,
  'os.hostname': () => os.hostname(),
  'os.loadavg': () => os.loadavg(),
  'v8.getHeapStatistics': () => v8.getHeapStatistics(),
  Headers: () => new Headers({ a: 'b', c: 'd' }).get('a'),
  'Response.text': () => new Response(ascii).text(),
  'Readable, iterated': () => drain(Readable.from(records)),
  TransformStream: () => drain(ReadableStream.from(records).pipeThrough(new TransformStream())),
};

/** The best of a few batches, once a batch is long enough to time. */
async function costOf(name, call) {
  // Compiled afresh for each, or one call site would see them all and inline none.
  const step = call() instanceof Promise ? 'await call()' : 'call()';
  const repeat = new Function(`return async function (call, count) { // ${name}
    let last;
    for (let i = 0; i < count; i++) last = ${step};
    return last;
  }`)();
  const costs = [];
  for (let count = 1; costs.length < 5; ) {
    const start = performance.now();
    await repeat(call, count);
    const took = performance.now() - start;
    if (took < 10) count *= 2;
    else costs.push((took * 1e6) / count);
    await new Promise(setImmediate);
  }
  return Math.min(...costs);
}

(async () => {
  let logarithms = 0;
  for (const [name, call] of Object.entries(CALLS)) {
    const cost = await costOf(name, call);
    logarithms += Math.log(cost);
    if (process.argv[2] === 'each') console.log(`${cost.toFixed(1)}\t${name}`);
  }
  console.log(Math.exp(logarithms / Object.keys(CALLS).length));
})();

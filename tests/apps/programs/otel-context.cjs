// Tracing: http is patched as it is required, and each request's context survives every kind of wait.
const assert = require('node:assert/strict');
const { context, propagation, trace, SpanKind } = require('@opentelemetry/api');
const { AsyncLocalStorageContextManager } = require('@opentelemetry/context-async-hooks');
const { W3CTraceContextPropagator } = require('@opentelemetry/core');
const { registerInstrumentations } = require('@opentelemetry/instrumentation');
const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
const {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} = require('@opentelemetry/sdk-trace-base');
const { close, listen, until } = require('./lib/util.cjs');

const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(
  new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
);
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
propagation.setGlobalPropagator(new W3CTraceContextPropagator());
registerInstrumentations({ instrumentations: [new HttpInstrumentation()] });

const http = require('node:http');
const current = () => trace.getActiveSpan()?.spanContext().traceId;
const waits = {
  promise: (done) => Promise.resolve().then(done),
  nextTick: (done) => process.nextTick(done),
  microtask: (done) => queueMicrotask(done),
  immediate: (done) => setImmediate(done),
  timer: (done) => setTimeout(done, 5),
  file: (done) => require('node:fs').readFile(__filename, done),
  crypto: (done) => require('node:crypto').pbkdf2('a', 'b', 100, 16, 'sha256', done),
  zlib: (done) => require('node:zlib').gzip('text', done),
  dns: (done) => require('node:dns').lookup('localhost', done),
  child: (done) => require('node:child_process').execFile('true', done),
};

async function main() {
  const server = http.createServer(async (_req, res) => {
    const seen = {};
    for (const [name, wait] of Object.entries(waits))
      seen[name] = await new Promise((resolve) => wait(() => resolve(current())));
    res.end(JSON.stringify(seen));
  });
  const port = await listen(server);
  const agent = new http.Agent({ keepAlive: true, maxSockets: 4 }); // sockets are reused across traces
  await Promise.all(
    Array.from({ length: 20 }, () =>
      trace.getTracer('shop').startActiveSpan('checkout', async (span) => {
        const { traceId } = span.spanContext();
        const res = await new Promise((resolve, reject) =>
          http.get({ host: '127.0.0.1', port, agent }, resolve).on('error', reject),
        );
        assert.deepEqual(
          JSON.parse((await res.toArray()).join('')),
          Object.fromEntries(Object.keys(waits).map((name) => [name, traceId])),
        );
        assert.equal(current(), traceId);
        span.end();
      }),
    ),
  );
  assert.equal(current(), undefined);
  await until('all 60 spans', () => exporter.getFinishedSpans().length === 60);
  const spans = new Map(
    exporter.getFinishedSpans().map((span) => [span.spanContext().spanId, span]),
  );
  const parents = [...spans.values()]
    .filter((s) => s.kind === SpanKind.SERVER)
    .map((s) => spans.get(s.parentSpanContext.spanId).kind);
  assert.deepEqual(parents, Array(20).fill(SpanKind.CLIENT));
  await close(server);
  console.log('ok otel-context');
}
main();

// An AsyncLocalStorage around each request, read back after awaits, as tracing and logging do.
const { AsyncLocalStorage } = require('node:async_hooks');

const context = new AsyncLocalStorage();
let requests = 0;

async function step(expected) {
  await null;
  if (context.getStore().id !== expected) throw new Error('the context was lost');
}

const server = require('node:http').createServer((req, res) => {
  const id = ++requests;
  context.run({ id, url: req.url }, async () => {
    for (let i = 0; i < 3; i++) await step(id);
    res.setHeader('X-Request-Id', context.getStore().id);
    res.end(`hello ${context.getStore().url}`);
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

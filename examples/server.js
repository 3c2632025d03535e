// A web server. GET / greets, POST /echo streams the body back, and SIGTERM closes it gracefully.
const http = require('node:http');
const { pipeline } = require('node:stream');

const server = http.createServer((req, res) => {
  res.setHeader('Content-Type', 'text/plain; charset=utf-8');
  if (req.url === '/') res.end(`Hello from gyre ${process.versions.gyre}\n`);
  else if (req.url === '/echo' && req.method === 'POST') pipeline(req, res, () => {});
  else res.writeHead(404).end('Not found\n');
});

server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}/`);
});
process.on('SIGTERM', () => server.close());

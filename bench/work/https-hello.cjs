// http-hello over TLS, on connections that are kept alive.
const { readFileSync } = require('node:fs');

const [key, cert] = process.argv.slice(2).map((file) => readFileSync(file));
const server = require('node:https').createServer({ key, cert }, (req, res) => {
  res.writeHead(200, { 'Content-Type': 'text/plain' });
  res.end(`hello ${req.url}`);
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

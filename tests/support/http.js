// Servers and raw clients for tests of HTTP.
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');

/** Listens on loopback until the test ends. */
async function serve(t, handler, options = {}) {
  const server = http.createServer(options, handler).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return Object.assign(server, { port: server.address().port });
}

function connect(port) {
  return net.connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
}

/** Sends bytes, and gives all that comes back before the server closes, without its dates. */
async function exchange(port, request) {
  const socket = connect(port);
  socket.write(request, 'latin1');
  return (await text(socket)).replaceAll(/Date: .*\r\n/g, '');
}

async function ask(port, options = {}, body = undefined) {
  const request = http.request({ port, host: '127.0.0.1', agent: false, ...options }).end(body);
  const [response] = await once(request, 'response');
  return Object.assign(response, { text: await text(response) });
}

const get = (target, ...lines) =>
  [`GET ${target} HTTP/1.1`, 'Host: a', ...lines, '', ''].join('\r\n');

module.exports = { ask, connect, exchange, get, serve };

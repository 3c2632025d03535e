// HTTP/2 servers and clients on loopback that end with their test, and a peer that speaks raw frames.
const { once } = require('node:events');
const http2 = require('node:http2');
const net = require('node:net');
const { buffer } = require('node:stream/consumers');

async function listen(t, server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  t.after(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A server that gives its streams to `onStream`, and a client that has connected to it. */
async function pair(t, onStream, { server: serverOptions = {}, client: clientOptions = {} } = {}) {
  const server = http2.createServer(serverOptions);
  if (onStream) server.on('stream', onStream);
  let client;
  t.after(() => client.destroy());
  client = http2.connect(`http://127.0.0.1:${await listen(t, server)}`, clientOptions);
  const [[session]] = await Promise.all([once(server, 'session'), once(client, 'connect')]);
  return { server, session, client };
}

/** Everything that comes back on a stream. */
async function answerOf(stream) {
  const answer = {};
  stream.on('response', (headers) => Object.assign(answer, { headers }));
  stream.on('trailers', (trailers) => Object.assign(answer, { trailers }));
  answer.body = await buffer(stream);
  return answer;
}

/** Unlike once(), it is not rejected by an 'error'. */
const closeOf = (emitter) => new Promise((resolve) => emitter.on('close', resolve));

const TYPES = { DATA: 0, HEADERS: 1, RST_STREAM: 3, SETTINGS: 4, PING: 6, CONTINUATION: 9 };

function frame(type, flags, stream, payload = []) {
  const head = Buffer.alloc(9);
  head.writeUIntBE(payload.length, 0, 3);
  head.set([TYPES[type], flags], 3);
  head.writeUInt32BE(stream, 5);
  return Buffer.concat([head, Buffer.from(payload)]);
}

const PREFACE = Buffer.concat([
  Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'),
  frame('SETTINGS', 0, 0),
]);

/** Sends a client's preface and then these frames. It reads and drops whatever comes back. */
function sendFrames(port, frames) {
  const socket = net.connect(port, '127.0.0.1').on('error', () => {});
  socket.write(Buffer.concat([PREFACE, ...frames]));
  return socket.resume();
}

module.exports = { answerOf, closeOf, frame, listen, PREFACE, pair, sendFrames };

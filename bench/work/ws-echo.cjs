// Echoes WebSocket messages with the `ws` package.
const { WebSocketServer } = require('ws');

const server = require('node:http').createServer();
new WebSocketServer({ server }).on('connection', (socket) => {
  socket.on('message', (data, binary) => socket.send(data, { binary }));
  socket.on('error', () => socket.terminate());
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

// 64 WebSockets, each with one message in flight. Prints how many came back.
const WebSocket = require('ws');

const [port, seconds] = process.argv.slice(2).map(Number);
const message = JSON.stringify({ type: 'chat', room: 'lobby', text: 'hello '.repeat(20) });
let echoed = 0;
for (let i = 0; i < 64; i++) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  socket.on('open', () => socket.send(message));
  socket.on('message', (data) => {
    if (data.length !== message.length) throw new Error('wrong echo');
    echoed++;
    socket.send(message);
  });
}
setTimeout(() => {
  console.log(echoed);
  process.exit();
}, seconds * 1000);

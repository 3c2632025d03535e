// A tour of the loop: each line says where it runs. They print in the order of their numbers.
const fs = require('node:fs');
const net = require('node:net');

const say = (step, where) => console.log(`${String(step).padStart(2)}. ${where}`);

setTimeout(() => {
  say(4, 'timers phase: setTimeout');
  fs.stat(__filename, inPoll);
}, 1);
Promise.resolve().then(() => say(3, 'microtasks: promises, once no tick is left'));
process.nextTick(() =>
  say(2, 'ticks: process.nextTick, as soon as the script or a callback returns'),
);
say(1, 'the script itself');

function inPoll() {
  say(5, 'poll phase: a file job has finished on the pool');
  setTimeout(() => {
    say(8, 'timers phase: from poll, a timer always comes after an immediate');
    closeASocket();
  }, 0);
  setImmediate(() => say(7, 'check phase: setImmediate'));
  process.nextTick(() => say(6, 'ticks again: both queues are drained after every callback'));
}

function closeASocket() {
  const server = net.createServer((socket) => {
    say(9, 'poll phase: a connection, which needs no thread');
    socket.destroy().on('close', () => say(10, 'close phase: the socket has closed'));
    server.close();
  });
  server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').resume());
}

process.on('exit', () => say(11, 'nothing holds the loop, so the process exits'));

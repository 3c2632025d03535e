// Sends 1,000 requests a second, however slowly they are answered, and prints the 99th percentile
// of their latency in ms. The first three seconds are a warm-up.
const http = require('node:http');
const { text } = require('node:stream/consumers');

const RATE = 1000;
const WARM_UP = 3 * RATE;
const [port, seconds] = process.argv.slice(2).map(Number);
const total = seconds * RATE;
// In turn, so that none lies idle until the server closes it.
const agent = new http.Agent({ keepAlive: true, maxSockets: 64, scheduling: 'fifo' });
const latencies = [];

function send(number) {
  const start = performance.now();
  const path = `/users/${1 + (number % 1000)}`;
  http.get({ host: '127.0.0.1', port, path, agent }, async (response) => {
    if (!(await text(response)).includes('hello')) throw new Error('wrong reply');
    if (number >= WARM_UP) latencies.push(performance.now() - start);
    if (latencies.length < total - WARM_UP) return;
    console.log(latencies.sort((a, b) => a - b)[Math.floor(latencies.length * 0.99)]);
    agent.destroy();
  });
}

const began = performance.now();
let sent = 0;
const pace = setInterval(() => {
  const due = Math.min(total, ((performance.now() - began) * RATE) / 1000);
  while (sent < due) send(sent++);
  if (sent === total) clearInterval(pace);
}, 1);

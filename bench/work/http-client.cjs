// http.get() over 64 kept-alive connections. Prints CPU µs per request, after a warm-up.
const http = require('node:http');

const agent = new http.Agent({ keepAlive: true });
const target = { host: '127.0.0.1', port: Number(process.argv[2]), path: '/users/7', agent };

function get() {
  return new Promise((resolve, reject) => {
    const request = http.get(target, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk));
      response.on('end', () => (body === 'hello' ? resolve() : reject(new Error('wrong reply'))));
    });
    request.on('error', reject);
  });
}

async function cost(count) {
  const start = process.cpuUsage();
  let left = count;
  const client = async () => {
    while (left-- > 0) await get();
  };
  await Promise.all(Array.from({ length: 64 }, client));
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

cost(20_000).then(async () => {
  console.log(await cost(50_000));
  agent.destroy();
});

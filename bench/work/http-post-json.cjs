// Reads a browser's headers and a JSON body, and answers in JSON.
const server = require('node:http').createServer((req, res) => {
  if (req.headers['content-type'] !== 'application/json' || !req.headers.cookie) {
    return res.writeHead(400).end();
  }
  const chunks = [];
  req.on('data', (chunk) => chunks.push(chunk));
  req.on('end', () => {
    const { customer, items } = JSON.parse(Buffer.concat(chunks).toString());
    const total = items.reduce((sum, item) => sum + item.quantity * item.price, 0);
    res.setHeader('Content-Type', 'application/json');
    res.end(JSON.stringify({ hello: customer, total }));
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

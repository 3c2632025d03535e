// Serves a 25 KiB file as static-file packages do: a stat, and then a piped stream.
const fs = require('node:fs');

const file = require.resolve('express/lib/response.js');
const server = require('node:http').createServer((_req, res) => {
  fs.stat(file, (error, { size, mtime }) => {
    if (error) throw error;
    res.writeHead(200, {
      'Content-Type': 'text/javascript',
      'Content-Length': size,
      'Last-Modified': mtime.toUTCString(),
    });
    const stream = fs.createReadStream(file);
    res.on('close', () => stream.destroy());
    stream.pipe(res);
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

// Compresses a file of any size in constant memory: each stage waits while the next is behind.
//
//     gyre examples/gzip-file.js FILE    writes FILE.gz, unless that exists
const { createWriteStream } = require('node:fs');
const { open } = require('node:fs/promises');
const { pipeline } = require('node:stream/promises');
const { createGzip } = require('node:zlib');

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

async function compress(file) {
  if (file === undefined) throw new Error('usage: gyre examples/gzip-file.js FILE');
  const input = (await open(file)).createReadStream();
  const output = createWriteStream(`${file}.gz`, { flags: 'wx' });
  await pipeline(input, createGzip(), output);
  const peak = process.resourceUsage().maxRSS * 1024;
  console.log(`${megabytes(input.bytesRead)} became ${megabytes(output.bytesWritten)}`);
  console.log(`the process never held more than ${megabytes(peak)}`);
}

compress(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});

// A store that keeps its value in a file, and a copy in memory.
const fs = require('node:fs/promises');

function openStore(file) {
  let cached;
  return {
    async get() {
      cached ??= await fs.readFile(file, 'utf8');
      return cached;
    },
    async set(value) {
      await fs.writeFile(`${file}.new`, value);
      await fs.rename(`${file}.new`, file);
      cached = value;
    },
  };
}

module.exports = { openStore };

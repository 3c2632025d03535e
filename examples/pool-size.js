// Six password hashes at once. With four threads they finish as four and then two:
//
//     UV_THREADPOOL_SIZE=4 gyre examples/pool-size.js
//     UV_THREADPOOL_SIZE=8 gyre examples/pool-size.js    all together
const { pbkdf2 } = require('node:crypto');

const start = performance.now();
for (let job = 1; job <= 6; job++) {
  pbkdf2('secret', 'salt', 300_000, 64, 'sha512', () => {
    console.log(`hash ${job} finished after ${Math.round(performance.now() - start)} ms`);
  });
}

// A prebuilt Node-API addon: buffers, errors, asynchronous work off the loop, and loading in a thread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { hash, hashRaw, hashSync, verify, verifySync } from '@node-rs/argon2';

if (isMainThread) {
  const stored = hashSync('pässword');
  assert.match(stored, /^\$argon2id\$v=19\$/);
  assert.deepEqual(await Promise.all([verify(stored, 'pässword'), verify(stored, 'wrong')]), [
    true,
    false,
  ]);
  // A known answer from the algorithm's reference implementation.
  const raw = await hashRaw(Buffer.from('password'), {
    salt: Buffer.from('somesalt'),
    timeCost: 2,
    memoryCost: 65536,
    parallelism: 1,
  });
  assert.ok(Buffer.isBuffer(raw));
  assert.equal(
    raw.toString('hex'),
    '09316115d5cf24ed5a15a31a3ba326e5cf32edc24702987c02b6566f61913cf7',
  );
  await assert.rejects(verify('not a hash', 'x'), { code: 'InvalidArg' });
  assert.throws(() => hashSync(42), { code: 'InvalidArg' });

  let turns = 0;
  const heartbeat = setInterval(() => turns++, 1);
  const hashes = await Promise.all(
    Array.from({ length: 8 }, (_, i) => hash(`user ${i}`, { timeCost: 4 })),
  );
  clearInterval(heartbeat);
  assert.equal(new Set(hashes).size, 8);
  assert.ok(turns >= 3, `hashing blocked the loop: ${turns} timer runs`);

  const worker = new Worker(new URL(import.meta.url), { workerData: hashes[3] });
  assert.deepEqual(await Promise.all([once(worker, 'message'), once(worker, 'exit')]), [
    [true],
    [0],
  ]);
  console.log('ok argon2-addon');
} else {
  parentPort.postMessage(verifySync(workerData, 'user 3') && (await verify(workerData, 'user 3')));
}

// Real PostgreSQL over TLS with SCRAM: a pool, transactions, a cursor, notifications, a killed connection.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import pg from 'pg';
import Cursor from 'pg-cursor';
import { startPostgres } from './lib/servers.cjs';

const { stop, ca, ...address } = await startPostgres();
const config = { ...address, host: 'localhost', ssl: { ca }, enableChannelBinding: true };
await assert.rejects(new pg.Client({ ...address, password: 'wrong' }).connect(), { code: '28P01' });
const pool = new pg.Pool({ ...config, max: 5 });
const one = async (...query) => (await pool.query(...query)).rows[0];
assert.deepEqual(await one('select ssl from pg_stat_ssl where pid = pg_backend_pid()'), {
  ssl: true,
});

const values = {
  json: { name: 'żółć 🐘' },
  blob: randomBytes(1_000_000),
  at: new Date('2020-02-29T12:00:00.123Z'),
};
assert.deepEqual(
  await one(
    'select $1::jsonb as json, $2::bytea as blob, $3::timestamptz as at',
    Object.values(values),
  ),
  values,
);

await pool.query(
  'create table account (id int primary key, balance int check (balance >= 0)); insert into account values (1, 50), (2, 0)',
);
const transfers = await Promise.all(
  Array.from({ length: 60 }, async () => {
    const client = await pool.connect();
    try {
      await client.query('begin; update account set balance = balance + 1 where id = 2');
      await client.query({
        name: 'debit',
        text: 'update account set balance = balance - $1 where id = 1',
        values: [1],
      });
      return (await client.query('commit')).command;
    } catch (error) {
      assert.equal(error.code, '23514');
      return (await client.query('rollback')).command;
    } finally {
      client.release();
    }
  }),
);
assert.equal(transfers.filter((outcome) => outcome === 'COMMIT').length, 50);
assert.deepEqual(await one('select array_agg(balance order by id) as balances from account'), {
  balances: [0, 50],
});

const client = new pg.Client(config);
await client.connect();
const cursor = client.query(new Cursor('select generate_series(1, 50000) as n'));
let sum = 0;
for (let rows = await cursor.read(5000); rows.length > 0; rows = await cursor.read(5000)) {
  for (const { n } of rows) sum += n;
}
assert.equal(sum, 1_250_025_000);
await client.query('listen jobs');
const [[note]] = await Promise.all([
  once(client, 'notification'),
  pool.query("notify jobs, 'wake up'"),
]);
assert.equal(note.payload, 'wake up');
client.on('error', () => {}); // the socket closing is reported as a second error
const [[error]] = await Promise.all([
  once(client, 'error'),
  pool.query('select pg_terminate_backend($1)', [client.processID]),
]);
assert.equal(error.code, '57P01');
await pool.on('error', () => {}).end();
await stop();
console.log('ok pg-scram');

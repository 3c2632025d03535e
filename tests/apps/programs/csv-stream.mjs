// An import job: 200,000 rows through gzip and a parser into a slow sink, never far ahead of it.
import assert from 'node:assert/strict';
import { createReadStream, createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { parse } from 'csv-parse';
import { stringify } from 'csv-stringify';
import { tempDir } from './lib/util.cjs';

const ROWS = 200_000;
const file = `${tempDir()}/sales.csv.gz`;
const note = (id) => `“größe” ${id}, "quoted"\n日本語 🎉`;
function* sales() {
  for (let id = 0; id < ROWS; id++) yield { id, cents: id % 1000, note: note(id) };
}
async function* coalesce(chunks) {
  // each write to gzip is a trip to the thread pool, so make them few
  const batch = [];
  for await (const chunk of chunks)
    if (batch.push(chunk) === 500) yield Buffer.concat(batch.splice(0));
  yield Buffer.concat(batch);
}
await pipeline(
  Readable.from(sales()),
  stringify({ header: true }),
  coalesce,
  createGzip({ level: 1 }),
  createWriteStream(file),
);

let [rows, cents, lead] = [0, 0, 0];
const parser = parse({ columns: true });
await pipeline(
  createReadStream(file),
  createGunzip(),
  parser,
  new Writable({
    objectMode: true,
    write(row, _encoding, done) {
      if (row.note !== note(rows)) return done(new Error(`row ${rows} is wrong: ${row.note}`));
      cents += Number(row.cents);
      lead = Math.max(lead, parser.info.records - ++rows);
      if (rows % 10_000 === 0) setTimeout(done, 20);
      else done();
    },
  }),
);
assert.deepEqual([rows, cents], [ROWS, 99_900_000]);
assert.ok(lead < 10_000, `no backpressure: the parser ran ${lead} rows ahead`);

let lines = 0;
for await (const line of createInterface({ input: createReadStream(file).pipe(createGunzip()) }))
  lines += line.endsWith('🎉"');
assert.equal(lines, ROWS);

const input = createReadStream(file);
await assert.rejects(
  pipeline(input, createGunzip(), parse({ delimiter: ';' }), (records) => records.toArray()),
  { code: 'INVALID_OPENING_QUOTE' },
);
assert.ok(input.destroyed, 'a failed pipeline must release its file');
console.log('ok csv-stream');

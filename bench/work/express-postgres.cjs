// An Express route that reads 20 rows from PostgreSQL, through a pool of ten connections.
const { Pool } = require('pg');

const port = Number(process.argv[2]);
const pool = new Pool({
  host: '127.0.0.1',
  port,
  user: 'app',
  password: 'secret',
  database: 'postgres',
});
const SCHEMA = `
  CREATE TABLE orders AS
    SELECT n AS id, 1 + n % 1000 AS customer, md5(n::text) AS note, now() AS placed
    FROM generate_series(1, 20000) AS n;
  CREATE INDEX ON orders (customer);
  ANALYZE orders`;

const app = require('express')();
app.get('/users/:id', async (req, res) => {
  const { rows } = await pool.query('SELECT * FROM orders WHERE customer = $1', [req.params.id]);
  res.json({ hello: req.params.id, orders: rows });
});
pool.query(SCHEMA).then(() => {
  const server = app.listen(0, '127.0.0.1', () => console.log(server.address().port));
});

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ask, exchange, get, serve } = require('../../support/http.js');

test("httpValidation: 'relaxed' lets control characters pass, but none that could end a line", async (t) => {
  const relaxed = { httpValidation: 'relaxed' };
  const server = await serve(t, (req, res) => res.setHeader('A', req.headers.a).end(), relaxed);
  const options = { headers: { A: 'a\x01\x7fb' }, ...relaxed };
  assert.equal((await ask(server.port, options)).headers.a, 'a\x01\x7fb');
  assert.equal((await ask((await serve(t, assert.fail)).port, options)).statusCode, 400);
  for (const value of ['a\0b', 'a\nb', 'a\rb']) {
    assert.match(await exchange(server.port, get('/', `A: ${value}`)), /^HTTP\/1.1 400 /);
    await assert.rejects(ask(server.port, { headers: { A: value }, ...relaxed }), {
      code: 'ERR_INVALID_CHAR',
    });
  }
});

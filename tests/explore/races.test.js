// `gyre explore` finds planted races, and raises no alarm over their repairs.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const {
  environment,
  findFailure,
  findNoFailure,
  listOutputs,
  projectOf,
} = require('../support/explore.js');
const { makeProject } = require('../support/project.js');

function programsIn(folder, pattern) {
  const names = fs.readdirSync(path.join(__dirname, folder)).filter((name) => pattern.test(name));
  assert.notEqual(names.length, 0);
  return names.map((name) => [name, path.join(__dirname, folder, name)]);
}

// With FIXED=1 each takes its repaired path.
for (const [name, file] of programsIn('fixtures/races', /js$/)) {
  test(name, (t) => {
    const project = makeProject(t, {});
    const env = { TMPDIR: project.root };
    const { report, replay } = findFailure(project, [file], env);
    assert.match(report, /It takes 1 departure|It fails when nothing is slow/);
    assert.match(report, new RegExp(`at ${name}:\\d+`));
    const [one, other] = [1, 2].map(() => project.run(replay, environment(env)));
    assert.notEqual(one.status, 0);
    assert.doesNotMatch(one.stderr, /^gyre: /m);
    assert.deepEqual([one.status, one.output], [other.status, other.output]);
    findNoFailure(project, ['--runs', '60', file], { ...env, FIXED: '1' });
  });
}

for (const [name, file] of programsIn('../gyre/ordering/fixtures/node', /^race-.*js$/)) {
  test(`${name} gives Node's outputs and no other`, (t) => {
    const project = makeProject(t, {});
    const legal = fs.readFileSync(file.replace(/\.\w+$/, '.outs'), 'utf8').split('---\n');
    const outputs = listOutputs(project, ['--runs', '100', file]);
    assert.deepEqual([...outputs.keys()].sort(), legal.sort());
    for (const [output, token] of outputs) {
      assert.equal(project.run(['--replay', token, file]).stdout, output);
    }
  });
}

test('orders that Node promises are kept', (t) => {
  const project = projectOf(t, () => {
    const log = [];
    process.on('exit', () => console.log(log.join(' ')));
    require('node:fs').stat('.', () => {
      setTimeout(() => log.push('first timer'), 5);
      setTimeout(() => log.push('second timer'), 5);
      setImmediate(() => log.push('immediate'));
      queueMicrotask(() => log.push('microtask'));
      process.nextTick(() => log.push('tick'));
    });
  });
  assert.deepEqual(
    [...listOutputs(project, ['--runs', '60', 'main.js']).keys()],
    ['tick microtask immediate first timer second timer\n'],
  );
});

test('HTTP, fetch and compression survive every schedule', (t) => {
  const project = projectOf(t, () => {
    const text = 'ünï '.repeat(500);
    // Delays that outlast this timer would trip fetch()'s own limit on connecting.
    setTimeout(() => {}, 25_000).unref();
    const server = require('node:http').createServer((request, response) => {
      response.setHeader('content-encoding', 'gzip');
      request.pipe(require('node:zlib').createGzip()).pipe(response);
    });
    server.listen(0, '127.0.0.1', async () => {
      const url = `http://127.0.0.1:${server.address().port}`;
      const echo = async () => (await fetch(url, { method: 'POST', body: text })).text();
      require('node:assert').deepStrictEqual(await Promise.all([echo(), echo()]), [text, text]);
      server.close();
    });
  });
  const { report } = findNoFailure(project, ['--runs', '30', 'main.js']);
  assert.ok(/(\d+) distinct/.exec(report)[1] > 5, report);
});

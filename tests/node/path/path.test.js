const assert = require('node:assert');
const { posix, win32 } = require('node:path');
const { test } = require('node:test');
const { makeRandom } = require('../../support/random.js');

const random = makeRandom();
const anyPath = () =>
  random.array(random.integer(0, 6), () => random.pick(['a', 'ab', '.c', '.', '..', ''])).join('/');

test('resolve agrees with URL resolution', () => {
  for (let round = 0; round < 500; round++) {
    const path = `/${anyPath()}`;
    const { pathname } = new URL(`http://host${path.replace(/\/+/g, '/').replaceAll('.c', 'c')}`);
    assert.strictEqual(posix.resolve(path).replaceAll('.c', 'c'), pathname.replace(/(.)\/$/, '$1'));
  }
});

test('relative gives the way from one path to another', () => {
  for (let round = 0; round < 500; round++) {
    const [path, root] = random.pick([
      [posix, '/'],
      [win32, 'C:\\'],
      [win32, '\\\\server\\share\\'],
    ]);
    const [from, to] = [root + anyPath(), root + anyPath()];
    assert.strictEqual(path.resolve(from, path.relative(from, to)), path.resolve(to));
  }
});

test('names are taken apart around the last dot and separator', () => {
  const parts = { root: '/', dir: '/a', base: 'b.tar.gz', ext: '.gz', name: 'b.tar' };
  assert.deepStrictEqual(posix.parse('/a/b.tar.gz//'), parts);
  assert.strictEqual(posix.format(parts), '/a/b.tar.gz');
  assert.deepStrictEqual(['.rc', '..', 'a.', 'a.b/c'].map(posix.extname), ['', '', '.', '']);
  assert.deepStrictEqual(['', 'a', '/a', 'a/b/'].map(posix.dirname), ['.', '.', '/', 'a']);
  assert.strictEqual(win32.basename('C:a.txt', '.txt'), 'a');
});

test('normalising cannot turn a relative Windows path into a drive or a device', () => {
  assert.strictEqual(win32.join('uploads', '../C:/Windows'), '.\\C:\\Windows');
  assert.strictEqual(win32.normalize('CON:../x'), '.\\CON:..\\x');
  assert.strictEqual(win32.join('/', '/server/share'), '\\server\\share');
});

test('a part that is not a string is named', () => {
  const expected = { code: 'ERR_INVALID_ARG_TYPE', message: /"paths\[1\]"/ };
  assert.throws(() => posix.resolve('a', 1), expected);
});

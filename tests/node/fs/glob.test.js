// glob, and the patterns it shares with path.matchesGlob.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { matchesGlob } = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');

const FILES = ['a.js', 'b.ts', '.hidden', 'src/c.js', 'src/d1.js', 'src/deep/é.js', '.git/e.js'];
const TREE = { ...Object.fromEntries(FILES.map((name) => [name, ''])), link: { link: 'src' } };

const CASES = [
  ['*.js', 'a.js'],
  ['**/*.js', 'a.js src/c.js src/d1.js src/deep/é.js'],
  ['src/**', 'src src/c.js src/d1.js src/deep src/deep/é.js'],
  ['**/', '. src src/deep'],
  ['.*', '.git .hidden'],
  ['./src/../*.{js,ts}', 'a.js b.ts'],
  ['src/d{0..2}.js', 'src/d1.js'],
  ['src/[a-c].js', 'src/c.js'],
  ['src/?[[:digit:]].*', 'src/d1.js'],
  ['src/!(c).js', 'src/d1.js'],
  ['+(a|b).@(js|ts)', 'a.js b.ts'],
  ['link/c.js', 'link/c.js'],
  [['a.*', '*.js', 'none/*'], 'a.js'],
  ['**/*.js', 'a.js src/c.js src/d1.js', { exclude: ['**/deep'] }],
  ['**/*.js', 'a.js', { exclude: (name) => name === 'src' }],
  ['**/c.js', 'link/c.js src/c.js', { followSymlinks: true }],
];

test('each form finds the same files', async (t) => {
  const cwd = scratch(t, TREE)();
  for (const [pattern, expected, more] of CASES) {
    const options = { cwd, ...more };
    for (const found of [
      fs.globSync(pattern, options),
      await promisify(fs.glob)(pattern, options),
      await Array.fromAsync(fs.promises.glob(pattern, options)),
    ]) {
      assert.equal(found.sort().join(' '), expected, `${pattern}`);
    }
  }
});

test('an absolute pattern gives absolute paths, and entries know their parent', (t) => {
  const at = scratch(t, TREE);
  assert.deepEqual(fs.globSync(at('*.ts')), [at('b.ts')]);
  const [entry] = fs.globSync('src/de*', { cwd: at(), withFileTypes: true });
  assert.deepEqual([entry.parentPath, entry.name, entry.isDirectory()], [at('src'), 'deep', true]);
});

test('a search finds exactly the files that match its pattern', (t) => {
  const random = makeRandom();
  const word = () => random.pick(['a', 'b', 'ab', 'ba']);
  const files = random.array(30, () => `${random.array(random.integer(1, 3), word).join('/')}.x`);
  const cwd = scratch(t, Object.fromEntries(files.map((name) => [name, ''])))();
  const part = () => random.pick(['a', '*', '?', '*b', '[ab]?', '{a,ba}', '+(a|b)', '**']);
  for (let round = 0; round < 100; round++) {
    const pattern = `${random.array(random.integer(1, 3), part).join('/')}.x`;
    const expected = [...new Set(files)].filter((name) => matchesGlob(name, pattern));
    assert.deepEqual(fs.globSync(pattern, { cwd }).sort(), expected.sort(), pattern);
  }
});

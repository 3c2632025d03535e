// require: resolution, caching, and the points that tools patch.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { test } = require('node:test');
const { makeProject } = require('../../support/project.js');
const { makeRandom } = require('../../support/random.js');

const own = 'module.exports = __filename';

test('a file wins over a folder, and main over index', (t) => {
  const p = makeProject(t, {
    'a.js': own,
    'a/index.js': own,
    'b/package.json': { main: 'lib' },
    'b/lib/index.js': own,
    'b/index.js': own,
    'c.json': [1],
  });
  assert.equal(p.require('./a'), p.path('a.js'));
  assert.equal(p.require('./a/'), p.path('a/index.js'));
  assert.equal(p.require('./b'), p.path('b/lib/index.js'));
  assert.deepEqual(p.require('./c'), [1]);
});

test('any spelling of a path finds the same module', (t) => {
  const p = makeProject(t, { 'x/y/.z/m.js': own });
  const random = makeRandom();
  const detours = ['', './', '/', 'none/../', './/./'];
  for (let i = 0; i < 200; i++) {
    const request = `./${['x/', 'y/', '.z/', 'm'].map((part) => random.pick(detours) + part).join('')}`;
    assert.equal(p.require.resolve(request), p.path('x/y/.z/m.js'), request);
  }
});

test('the nearest node_modules wins, and links are followed to the real file', (t) => {
  const p = makeProject(t, {
    'node_modules/dep/index.js': own,
    'store/app/index.js': 'module.exports = [__filename, require("dep")]',
    'store/node_modules/dep/index.js': own,
  });
  fs.symlinkSync('../store/app', p.path('node_modules/app'));
  const expected = [p.path('store/app/index.js'), p.path('store/node_modules/dep/index.js')];
  assert.deepEqual(p.require('app'), expected);
});

test('exports and imports choose by condition and by the longest pattern', (t) => {
  const p = makeProject(t, {
    'node_modules/pkg/package.json': {
      name: 'pkg',
      exports: {
        '.': { import: './no.js', require: './main.js' },
        './*': './any/*.js',
        './deep/*': ['bad', './deeper/*.js'],
        './deep/secret': null,
      },
      imports: { '#inner': './any/a.js' },
    },
    'node_modules/pkg/main.js': 'module.exports = [require("#inner"), require("pkg/a")]',
    'node_modules/pkg/any/a.js': 'module.exports = "a"',
    'node_modules/pkg/deeper/b.js': 'module.exports = "b"',
  });
  assert.deepEqual(p.require('pkg'), ['a', 'a']);
  assert.equal(p.require('pkg/deep/b'), 'b');
  assert.throws(() => p.require('pkg/deep/secret'), { code: 'ERR_PACKAGE_PATH_NOT_EXPORTED' });
  assert.throws(() => p.require('pkg/x/../../y'), { code: 'ERR_INVALID_MODULE_SPECIFIER' });
});

test('a cycle sees unfinished exports, and a module that threw is tried again', (t) => {
  const p = makeProject(t, {
    'a.js': 'exports.early = 1; exports.seen = require("./b"); exports.late = 2',
    'b.js': 'module.exports = Object.keys(require("./a"))',
    'flaky.js': 'throw new Error("first")',
  });
  assert.deepEqual(p.require('./a').seen, ['early']);
  assert.throws(() => p.require('./flaky'), /first/);
  p.write('flaky.js', 'module.exports = "second"');
  assert.equal(p.require('./flaky'), 'second');
});

test('a module that was missing loads once it has been written', (t) => {
  const p = makeProject(t, {});
  assert.throws(() => p.require('late'), { code: 'MODULE_NOT_FOUND' });
  p.write('node_modules/late/package.json', { main: 'm.js' });
  p.write('node_modules/late/m.js', 'module.exports = 1');
  assert.equal(p.require('late'), 1);
});

test('deleting from require.cache runs the file again', (t) => {
  const p = makeProject(t, { 'a.js': 'module.exports = {}' });
  const first = p.require('./a');
  assert.equal(p.require('./a'), first);
  delete require.cache[p.path('a.js')];
  assert.notEqual(p.require('./a'), first);
});

test('tools can patch resolution, extensions, require and the reading of files', (t) => {
  const p = makeProject(t, {
    'real.js': own,
    'a.upper': 'quiet',
    'b.js': '',
    'c.js': 'module.exports = require("fake")',
  });
  const { _resolveFilename } = Module;
  t.mock.method(Module, '_resolveFilename', (request, ...rest) =>
    _resolveFilename(request === 'alias' ? p.path('real.js') : request, ...rest),
  );
  assert.equal(p.require('alias'), p.path('real.js'));

  require.extensions['.upper'] = (module, file) =>
    module._compile(`module.exports = "${fs.readFileSync(file, 'utf8').toUpperCase()}"`, file);
  t.after(() => delete require.extensions['.upper']);
  assert.equal(p.require('./a'), 'QUIET');

  const original = Module.prototype.require;
  t.mock.method(Module.prototype, 'require', function (id) {
    return id === 'fake' ? 'faked' : original.call(this, id);
  });
  assert.equal(p.require('./c'), 'faked');

  const read = t.mock.method(fs, 'readFileSync', () => 'module.exports = "served"');
  const served = p.require('./b');
  read.mock.restore();
  assert.equal(served, 'served');
});

test('hooks resolve and load for both require and import', async (t) => {
  const p = makeProject(t, { 'a.mjs': 'export { default } from "virtual:esm"' });
  const hooks = Module.registerHooks({
    resolve: (specifier, context, next) =>
      specifier.startsWith('virtual:')
        ? { url: specifier, shortCircuit: true }
        : next(specifier, context),
    load(url, context, next) {
      if (url === 'virtual:esm')
        return { format: 'module', source: 'export default 1', shortCircuit: true };
      if (url === 'virtual:cjs')
        return { format: 'commonjs', source: 'exports.n = 2', shortCircuit: true };
      return next(url, context);
    },
  });
  t.after(() => hooks.deregister());
  assert.equal((await p.import('a.mjs')).default, 1);
  assert.equal(p.require('virtual:cjs').n, 2);
});

test('a hook can take over TypeScript that stripping would refuse', async (t) => {
  const p = makeProject(t, { 'a.ts': 'enum A {}' });
  const hooks = Module.registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      return { ...resolved, format: resolved.format ?? 'module' };
    },
    load: (url, context, next) => ({ ...next(url, context), source: 'export default 1' }),
  });
  t.after(() => hooks.deregister());
  assert.equal((await p.import('a.ts')).default, 1);
});

test('findPackageJSON names the package of a file or a bare specifier', (t) => {
  const p = makeProject(t, {
    'package.json': {},
    'src/a.js': '',
    'node_modules/d/package.json': {},
  });
  assert.equal(Module.findPackageJSON('./a.js', p.url('src/a.js')), p.path('package.json'));
  assert.equal(
    Module.findPackageJSON('d', p.url('src/a.js')),
    path.join(p.root, 'node_modules/d/package.json'),
  );
});

// Every call behaves alike in its synchronous, callback and promise forms.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { promisify } = require('node:util');
const { makeRandom } = require('../../support/random.js');
const { scratch } = require('../../support/scratch.js');

const forms = {
  sync: async (name, ...args) => fs[`${name}Sync`](...args),
  callback: async (name, ...args) => promisify(fs[name])(...args),
  promise: (name, ...args) => fs.promises[name](...args),
};

for (const [form, call] of Object.entries(forms)) {
  describe(`the ${form} form`, () => {
    test('reads back what it wrote, at any size', async (t) => {
      const at = scratch(t);
      const random = makeRandom();
      for (const size of [0, 1, 4096, 128 * 1024, 128 * 1024 + 1, random.integer(1, 2 ** 21)]) {
        const data = Buffer.alloc(size, random.bytes(251));
        await call('writeFile', at('file'), data);
        assert.ok(data.equals(await call('readFile', at('file'))), `${size} bytes`);
      }
    });

    test('writes and reads text in an encoding, and keeps a BOM', async (t) => {
      const at = scratch(t);
      await call('writeFile', at('日本語'), '\ufeffé\r\n');
      await call('appendFile', pathToFileURL(at('日本語')), '4142', 'hex');
      assert.equal(await call('readFile', Buffer.from(at('日本語')), 'utf8'), '\ufeffé\r\nAB');
      assert.equal(await call('readFile', at('日本語'), { encoding: 'hex' }), 'efbbbfc3a90d0a4142');
    });

    test('reads a file that claims to be empty', async () => {
      assert.match(await call('readFile', '/proc/self/status', 'utf8'), /^Name:/);
    });

    test('reads into a buffer of the caller', async (t) => {
      const at = scratch(t, { file: 'hello' });
      const buffer = Buffer.alloc(8, '.');
      assert.equal(`${await call('readFile', at('file'), { buffer })}`, 'hello');
      assert.equal(`${buffer}`, 'hello...');
      await assert.rejects(call('readFile', at('file'), { buffer: Buffer.alloc(2) }), {
        code: 'ERR_INVALID_ARG_VALUE',
      });
    });

    test('refuses a file of more than 2 GiB', async (t) => {
      const at = scratch(t, { sparse: '' });
      await call('truncate', at('sparse'), 2 ** 31);
      await assert.rejects(call('readFile', at('sparse')), { code: 'ERR_FS_FILE_TOO_LARGE' });
    });

    test('names the call and the paths in an error', async (t) => {
      const at = scratch(t);
      await assert.rejects(call('rename', at('a'), at('b')), {
        message: `ENOENT: no such file or directory, rename '${at('a')}' -> '${at('b')}'`,
        errno: -2,
        syscall: 'rename',
        path: at('a'),
        dest: at('b'),
      });
      await assert.rejects(call('readFile', ''), { message: /open ''$/, path: '' });
      await assert.rejects(call('stat', 'a\0b'), { code: 'ERR_INVALID_ARG_VALUE' });
      await assert.rejects(call('writeFile', '/dev/full', 'x'), { code: 'ENOSPC' });
    });

    test('sets and reports modes and times', async (t) => {
      const at = scratch(t, { file: 'abc', link: { link: 'file' } });
      await call('chmod', at('file'), '640');
      await call('utimes', at('link'), new Date(-1500), new Date(1713037251250));
      const stats = await call('stat', at('link'));
      assert.deepEqual([stats.mode, stats.size, stats.atimeMs], [0o100640, 3, -1500]);
      assert.deepEqual(stats.mtime, new Date(1713037251250));
      const exact = await call('stat', at('file'), { bigint: true });
      assert.deepEqual([exact.mtimeNs, exact.ino], [1713037251250000000n, BigInt(stats.ino)]);
      assert.ok((await call('lstat', at('link'))).isSymbolicLink());
      assert.equal(await call('stat', at('none'), { throwIfNoEntry: false }), undefined);
      assert.ok((await call('statfs', at())).bsize > 0);
    });

    test('makes, reads and resolves links', async (t) => {
      const at = scratch(t, { 'a/é': '' });
      await call('symlink', 'a/é', at('soft'));
      await call('link', at('a/é'), at('hard'));
      assert.equal(await call('readlink', at('soft')), 'a/é');
      assert.deepEqual(await call('realpath', at('soft'), 'buffer'), Buffer.from(at('a/é')));
      assert.equal(fs.statSync(at('hard')).nlink, 2);
    });

    test('makes missing parents and names the first', async (t) => {
      const at = scratch(t, { file: '' });
      assert.equal(await call('mkdir', at('a/b/c'), { recursive: true }), at('a'));
      assert.equal(await call('mkdir', at('a/b/c'), { recursive: true }), undefined);
      await assert.rejects(call('mkdir', at('file'), { recursive: true }), { code: 'EEXIST' });
      await assert.rejects(call('mkdir', at('file/a/b'), { recursive: true }), { code: 'ENOTDIR' });
    });

    test('lists a tree, and names that are not UTF-8', async (t) => {
      const at = scratch(t, { 'tree/b/c': '', 'tree/a': '', 'odd/': '' });
      assert.deepEqual(await call('readdir', at('tree'), { recursive: true }), ['a', 'b', 'b/c']);
      const [a, b] = await call('readdir', at('tree'), { withFileTypes: true });
      assert.deepEqual([a.isFile(), b.isDirectory(), b.parentPath], [true, true, at('tree')]);
      const name = Buffer.from([0xff, 0xfe]);
      fs.writeFileSync(Buffer.concat([Buffer.from(at('odd/')), name]), '');
      assert.deepEqual(await call('readdir', at('odd'), 'buffer'), [name]);
    });

    test('removes a tree without following its links', async (t) => {
      const at = scratch(t, { 'kept/file': '', 'tree/a/b': '', 'tree/out': { link: '../kept' } });
      await assert.rejects(call('rm', at('tree')), { code: 'ERR_FS_EISDIR' });
      await call('rm', at('tree'), { recursive: true });
      await call('rm', at('tree'), { force: true });
      await assert.rejects(call('rm', at('tree')), { code: 'ENOENT' });
      assert.deepEqual(fs.readdirSync(at(), { recursive: true }), ['kept', 'kept/file']);
    });

    test('copies a file with its mode, and onto itself without loss', async (t) => {
      const at = scratch(t, { from: 'short', to: 'much longer' });
      fs.chmodSync(at('from'), 0o751);
      await call('copyFile', at('from'), at('to'));
      await call('copyFile', at('to'), at('to'));
      assert.equal(fs.readFileSync(at('to'), 'utf8'), 'short');
      assert.equal(fs.statSync(at('to')).mode & 0o777, 0o751);
      await assert.rejects(call('copyFile', at('from'), at('to'), fs.constants.COPYFILE_EXCL), {
        code: 'EEXIST',
      });
    });

    test('copies a tree through a filter, but not into itself', async (t) => {
      const at = scratch(t, { 'src/a/b': 'b', 'src/skip/c': '', 'src/l': { link: 'a/b' } });
      const filter = (path) => !path.endsWith('skip');
      await call('cp', at('src'), at('new/dest'), { recursive: true, filter });
      assert.deepEqual(fs.readdirSync(at('new/dest'), { recursive: true }), ['a', 'l', 'a/b']);
      assert.equal(fs.readlinkSync(at('new/dest/l')), at('src/a/b'));
      await assert.rejects(call('cp', at('src'), at('src/a/in'), { recursive: true }), {
        code: 'ERR_FS_CP_EINVAL',
      });
    });

    test('opens a directory and gives each entry once', async (t) => {
      const names = Array.from({ length: 100 }, (_, index) => `entry-${index}`).sort();
      const at = scratch(t, Object.fromEntries(names.map((name) => [name, ''])));
      const dir = await call('opendir', at(), { bufferSize: 7 });
      assert.deepEqual((await Array.fromAsync(dir, ({ name }) => name)).sort(), names);
      assert.throws(() => dir.readSync(), { code: 'ERR_DIR_CLOSED' });
    });
  });
}

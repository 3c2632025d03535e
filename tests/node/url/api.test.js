const assert = require('node:assert');
const querystring = require('node:querystring');
const { test } = require('node:test');
const url = require('node:url');
const { makeRandom } = require('../../support/random.js');

process.noDeprecation = true;

test('an invalid URL is refused with its input beside the message', () => {
  const expected = { code: 'ERR_INVALID_URL', message: 'Invalid URL', input: '/a', base: 'nope' };
  assert.throws(() => new URL('/a', 'nope'), expected);
  assert.strictEqual(new URL('/a', 'http://h').href, 'http://h/a');
  assert.throws(() => new URL('/a', 'nope'), expected);
});

test('a URL and its searchParams follow each other', () => {
  const address = new URL('http://h/p?a=1#f');
  const { searchParams } = address;
  searchParams.append('b c', 'é');
  assert.deepStrictEqual([address.hash, address.search], ['#f', '?a=1&b+c=%C3%A9']);
  searchParams.set('a', '2');
  address.pathname = '/longer';
  assert.strictEqual(address.href, 'http://h/longer?a=2&b+c=%C3%A9#f');
  address.search = 'z=1';
  assert.deepStrictEqual([...searchParams], [['z', '1']]);
  searchParams.delete('z');
  assert.strictEqual(address.href, 'http://h/longer#f');
  searchParams.append('lost', '1');
  address.href = 'http://other/?k=v';
  assert.deepStrictEqual([address.search, searchParams.size], ['?k=v', 1]);
});

test('any file name survives the trip through a file: URL', () => {
  const random = makeRandom();
  for (let round = 0; round < 300; round++) {
    const chars = random.array(6, () => random.pick([...'a %#?\\\n\t~[^.é日😀']));
    const path = `/dir/x${chars.join('')}${random.pick(['', '/'])}`;
    assert.strictEqual(url.fileURLToPath(url.pathToFileURL(path)), path);
    assert.strictEqual(url.fileURLToPath(url.pathToFileURL(path).href), path);
  }
  assert.strictEqual(url.fileURLToPath('file:///a/../b'), '/b');
  assert.deepStrictEqual([...url.fileURLToPathBuffer('file:///%ff')], [0x2f, 0xff]);
});

test('file: URLs follow Windows rules on request', () => {
  for (const [path, href] of [
    ['C:\\a b\\c', 'file:///C:/a%20b/c'],
    ['\\\\server\\share\\f', 'file://server/share/f'],
  ]) {
    assert.strictEqual(url.pathToFileURL(path, { windows: true }).href, href);
    assert.strictEqual(url.fileURLToPath(href, { windows: true }), path);
  }
});

test('a URL that names no local file is refused', () => {
  assert.throws(() => url.fileURLToPath('http://h/'), { code: 'ERR_INVALID_URL_SCHEME' });
  assert.throws(() => url.fileURLToPath('file://h/a'), { code: 'ERR_INVALID_FILE_URL_HOST' });
  assert.throws(() => url.fileURLToPath('file:///a%2Fb'), { code: 'ERR_INVALID_FILE_URL_PATH' });
});

test('url.parse splits an address, and url.format joins it again', () => {
  const parsed = url.parse('HTTP://u%40:p@Bücher.de:81\\a b?x=1&x=2#h', true);
  const { auth, host, port, path, query } = parsed;
  assert.deepStrictEqual(
    [auth, host, port, path, { ...query }],
    ['u@:p', 'xn--bcher-kva.de:81', '81', '/a%20b?x=1&x=2', { x: ['1', '2'] }],
  );
  assert.strictEqual(url.format(parsed), 'http://u%40:p@xn--bcher-kva.de:81/a%20b?x=1&x=2#h');
  assert.strictEqual(url.parse('//not-a-host/x').pathname, '//not-a-host/x');
  assert.throws(() => url.parse('http://a\uff20b/'), { code: 'ERR_INVALID_URL' });
});

test('url.resolve keeps credentials only for the same host', () => {
  for (const [base, target, expected] of [
    ['http://u:p@a/b/c?q', '../d', 'http://u:p@a/d'],
    ['http://u:p@a/b', 'http://a/c', 'http://u:p@a/c'],
    ['http://u:p@a/b', '//other/c', 'http://other/c'],
    ['a/b', '../../c', '../c'],
  ]) {
    assert.strictEqual(url.resolve(base, target), expected);
  }
});

test('querystring reads what it writes, up to maxKeys', () => {
  const fields = { 'a b': ['1', '&='], é: '+', ['__proto__']: 'x' };
  assert.deepStrictEqual({ ...querystring.parse(querystring.stringify(fields)) }, fields);
  assert.deepStrictEqual(
    { ...querystring.parse('a=>1;;b=>%zz', ';;', '=>') },
    { a: '1', b: '%zz' },
  );
  assert.strictEqual(querystring.parse('a&'.repeat(5000)).a.length, 1000);
});

test('querystring escapes each character as encodeURIComponent does', () => {
  for (let code = 0; code < 0x100; code++) {
    const text = `a${String.fromCharCode(code)} b`;
    assert.strictEqual(querystring.escape(text), encodeURIComponent(text));
    assert.strictEqual(querystring.escape(text.repeat(100)), encodeURIComponent(text).repeat(100));
  }
});

test('punycode agrees with IDNA, and decodes what it encodes', () => {
  const punycode = require('node:punycode');
  const random = makeRandom();
  for (let round = 0; round < 200; round++) {
    const label = random
      .array(random.integer(1, 12), () => random.pick([...'abüñя日本😀']))
      .join('');
    assert.strictEqual(punycode.toASCII(label), url.domainToASCII(label));
    assert.strictEqual(punycode.decode(punycode.encode(label)), label);
  }
  assert.throws(() => punycode.decode('99999999999'), RangeError);
});

// URL against npm's whatwg-url, the standard's reference implementation, on generated input.
const assert = require('node:assert');
const { test } = require('node:test');
const reference = require('whatwg-url');
const { makeRandom } = require('../../support/random.js');

const ROUNDS = Number(process.env.GYRE_ROUNDS ?? 1500);
const SETTABLE = 'protocol username password host hostname port pathname search hash'.split(' ');

const SCHEMES = [
  'http:',
  'HTTPS:',
  'ws:',
  'ftp:',
  'file:',
  'git+x:',
  'data:',
  'blob:http:',
  '',
  '',
];
const SLASHES = ['//', '//', '//', '/', '', '///', '\\\\', '/\\'];
const USERS = ['', '', '', 'u@', 'u:p@', ':@', 'a@b:c:d@', 'é ;@'];
const HOSTS =
  `example.com EX%41mple.com. localhost bücher.de faß.de Ｇｏ。com a\u200db xn--ls8h.la אa.com
  127.1 0x7f.0.0.01 1.2.3.4. 1.2.3.4.5 256.1 4294967295 4294967296 a.09 a.0x 1..2 0X10 a_b a%2fb a^b %ff
  [::] [::1] [1:0:0:2:0:0:0:3] [A:b:c:d:e:f:0:1] [::ffff:1.2.3.4] [::1.02.3.4] [1::2::3] [1:2] [:1] [::
  [1:2:3:4:5:6:7::] [12345::] C: c|`
    .split(/\s+/)
    .concat('', 'example.com', 'example.com', 'a.b');
const PORTS = ['', '', '', '', ':', ':80', ':0443', ':8080', ':65535', ':65536', ':1x', ':-1'];
const PIECES = [
  ...'///\\.?#:@ %|^`{\'"<[=&aZ1\t\n\0é',
  ...['..', '/..', '/../', '/./', '%2e', '%2E%2e', '/C:', '/c|/', '😀', '\ud800', '%zz'],
];

const random = makeRandom();
const junk = (most) => random.array(random.integer(0, most), () => random.pick(PIECES)).join('');

function anyUrl() {
  if (random.chance(0.2)) return random.pick(SCHEMES) + junk(6);
  const head = [SCHEMES, SLASHES, USERS, HOSTS, PORTS].map(random.pick).join('');
  return head + random.pick(['', '/']) + junk(6);
}

const partsOf = (url) => url && ['href', 'origin', ...SETTABLE].map((name) => url[name]);

test('URLs parse as the reference parses them, with and without a base', () => {
  let valid = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const input = random.chance(0.3) ? junk(4) : anyUrl();
    const base = random.chance(0.5) ? reference.URL.parse(anyUrl())?.href : undefined;
    const expected = partsOf(reference.URL.parse(input, base));
    const actual = partsOf(URL.parse(input, base));
    assert.deepStrictEqual({ input, base, parts: actual }, { input, base, parts: expected });
    assert.strictEqual(URL.canParse(input, base), expected !== null);
    if (expected) valid++;
  }
  assert.ok(valid > ROUNDS / 5 && valid < ROUNDS, `${valid} were valid`);
});

test('a URL that is all but in its final form parses as the reference parses it', () => {
  const hosts = [
    ...HOSTS,
    'a.b',
    'a-b.c9',
    'a.b.',
    '.a',
    '9a',
    '10.0.0.255',
    '1.2.3.256',
    '1.02.3.4',
  ];
  const pieces = ['/', '/a', 'b.c', '?', 'q=1', '#'];
  for (let round = 0; round < ROUNDS; round++) {
    const tail = random.array(random.integer(0, 4), () => random.pick(pieces));
    tail.splice(random.integer(0, tail.length), 0, junk(1));
    const host = random.chance(0.5) ? 'example.com' : random.pick(hosts);
    const port = random.pick([...PORTS, ':443', ':0']);
    const input = `${random.pick(['http', 'https'])}://${host}${port}/${tail.join('')}`;
    const [actual, expected] = [URL.parse(input), reference.URL.parse(input)].map(partsOf);
    assert.deepStrictEqual([input, actual], [input, expected]);
  }
});

test('setters change a URL as the reference changes it', () => {
  const values = { protocol: SCHEMES, host: HOSTS, hostname: HOSTS, port: ['', '80', '443', '9'] };
  for (let round = 0; round < ROUNDS; round++) {
    const expected = reference.URL.parse(anyUrl());
    if (expected === null) continue;
    const { href } = expected;
    const name = random.pick(SETTABLE);
    const value = random.pick(values[name] ?? [junk(3)]) + random.pick([junk(2), ...PORTS]);
    const actual = new URL(href);
    actual[name] = value;
    expected[name] = value;
    const change = { href, name, value };
    assert.deepStrictEqual([change, partsOf(actual)], [change, partsOf(expected)]);
  }
});

test('forms parse and serialise as the reference does them', () => {
  const pieces = [...'&&==+ a~*?é', '%', '%41', '%c3%A9', '%e2%82', '%2B', '😀'];
  for (let round = 0; round < ROUNDS / 5; round++) {
    // Node misreads raw non-ASCII text beside a malformed escape, so the two are kept apart.
    const usable = pieces.filter((piece) => (round % 2 ? piece[0] !== '%' : piece < '\x80'));
    const form = random.array(random.integer(0, 10), () => random.pick(usable)).join('');
    const [actual, expected] = [new URLSearchParams(form), new reference.URLSearchParams(form)];
    assert.deepStrictEqual([form, [...actual], `${actual}`], [form, [...expected], `${expected}`]);
  }
});

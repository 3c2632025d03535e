// Objects whose methods are called: some in working order, and some whose handles have closed.
const crypto = require('node:crypto');
const dgram = require('node:dgram');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const perf = require('node:perf_hooks');
const { StringDecoder } = require('node:string_decoder');
const tls = require('node:tls');
const v8 = require('node:v8');
const vm = require('node:vm');
const zlib = require('node:zlib');

function after(method, subject) {
  subject[method]();
  return subject;
}

const key = Buffer.alloc(16);
const cipher = () => crypto.createCipheriv('aes-128-gcm', key, key);

module.exports = {
  Buffer: () => Buffer.alloc(16),
  'shrunk Buffer'() {
    const memory = new ArrayBuffer(32, { maxByteLength: 32 });
    const view = Buffer.from(memory, 8, 16);
    memory.resize(4);
    return view;
  },
  Blob: () => new Blob(['blob']),
  BlockList: () => new net.BlockList(),
  Cipher: cipher,
  'finished Cipher': () => after('final', cipher()),
  Decipher: () =>
    crypto.createDecipheriv('aes-128-ccm', key, key.subarray(4), { authTagLength: 8 }),
  Deserializer: () => new v8.Deserializer(v8.serialize([key])),
  DiffieHellman: () => crypto.getDiffieHellman('modp2'),
  'closed Dir': () => after('closeSync', fs.opendirSync('.')),
  ECDH: () => crypto.createECDH('prime256v1'),
  Hash: () => crypto.createHash('sha256'),
  'finished Hmac': () => after('digest', crypto.createHmac('sha256', key)),
  Histogram: () => perf.createHistogram(),
  Inflate: () => zlib.createInflate(),
  'closed Brotli': () => after('close', zlib.createBrotliCompress()),
  'closed Deflate': () => after('close', zlib.createDeflate()),
  KeyObject: () => crypto.generateKeyPairSync('ed25519').privateKey,
  MessagePort: () => new MessageChannel().port1,
  'closed MessagePort': () => after('close', new MessageChannel().port1),
  performance: () => performance,
  Script: () => new vm.Script('1'),
  Serializer: () => new v8.Serializer(),
  ServerResponse: () => new http.ServerResponse(new http.IncomingMessage(new net.Socket())),
  Sign: () => crypto.createSign('sha256'),
  'closed Socket': () => after('destroy', new net.Socket()),
  StringDecoder: () => new StringDecoder('utf16le'),
  subtle: () => crypto.subtle,
  TextDecoder: () => new TextDecoder('shift_jis'),
  TextEncoder: () => new TextEncoder(),
  TLSSocket: () => new tls.TLSSocket(),
  'closed TLSSocket': () => after('destroy', new tls.TLSSocket()),
  'closed UDP socket': () => after('close', dgram.createSocket('udp4')),
  URL: () => new URL('http://localhost/'),
  URLSearchParams: () => new URLSearchParams('a=b'),
  'closed Watcher': () => after('close', fs.watch('.')),
};

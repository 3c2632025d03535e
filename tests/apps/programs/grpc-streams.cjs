// gRPC over HTTP/2, in clear text and over TLS: unary and streaming calls, trailers, deadlines, shutdown.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { writeFileSync } = require('node:fs');
const { Readable } = require('node:stream');
const { promisify } = require('node:util');
const grpc = require('@grpc/grpc-js');
const loader = require('@grpc/proto-loader');
const { certificate } = require('./lib/servers.cjs');
const { tempDir, until } = require('./lib/util.cjs');

const proto = `${tempDir()}/store.proto`;
writeFileSync(
  proto,
  `syntax = "proto3";
  message Item { int32 id = 1; bytes data = 2; }
  service Store { rpc Get(Item) returns (Item); rpc Hang(Item) returns (Item); rpc Double(stream Item) returns (stream Item); }`,
);
const { Store } = grpc.loadPackageDefinition(loader.loadSync(proto, { defaults: true }));

async function exercise(serverCredentials, clientCredentials) {
  let cancelled = false;
  const server = new grpc.Server();
  server.addService(Store.service, {
    Get: ({ request, metadata }, reply) =>
      request.id < 0
        ? reply({ code: grpc.status.NOT_FOUND, details: 'nö such item', metadata })
        : reply(null, request),
    Hang: (call) =>
      call.on('cancelled', () => {
        cancelled = true;
      }),
    Double: (call) =>
      call.on('data', ({ id }) => call.write({ id: id * 2 })).on('end', () => call.end()),
  });
  const port = await promisify(server.bindAsync).call(server, '127.0.0.1:0', serverCredentials);
  const client = new Store(`ipv4:127.0.0.1:${port}`, clientCredentials, {
    'grpc.ssl_target_name_override': 'localhost',
    'grpc.enable_http_proxy': 0,
  });
  const [get, hang] = [client.Get, client.Hang].map((method) => promisify(method).bind(client));

  const ids = Array.from({ length: 200 }, (_, i) => i);
  assert.deepEqual(await Promise.all(ids.map(async (id) => (await get({ id })).id)), ids);
  const data = randomBytes(3_000_000); // many times the flow-control window
  assert.ok(data.equals((await get({ data })).data));
  assert.deepEqual(
    (
      await Readable.from(ids.map((id) => ({ id })))
        .pipe(client.Double())
        .toArray()
    ).map(({ id }) => id / 2),
    ids,
  );
  const metadata = new grpc.Metadata();
  metadata.set('tenant', 'north');
  const error = await get({ id: -1 }, metadata).catch((e) => e);
  assert.deepEqual(
    [error.code, error.details, error.metadata.get('tenant')],
    [grpc.status.NOT_FOUND, 'nö such item', ['north']],
  );
  await assert.rejects(hang({}, { deadline: Date.now() + 300 }), {
    code: grpc.status.DEADLINE_EXCEEDED,
  });
  await until('the server to see the cancellation', () => cancelled);
  await promisify(server.tryShutdown).call(server);
  await assert.rejects(get({ id: 1 }), { code: grpc.status.UNAVAILABLE });
  client.close();
}

async function main() {
  await exercise(grpc.ServerCredentials.createInsecure(), grpc.credentials.createInsecure());
  const { key, cert } = certificate();
  await exercise(
    grpc.ServerCredentials.createSsl(null, [{ private_key: key, cert_chain: cert }]),
    grpc.credentials.createSsl(cert),
  );
  console.log('ok grpc-streams');
}
main();

// Timed from outside: loads the dependency trees of a service, and exits.
const loaded = ['express', 'fastify', 'pg', 'ws', 'rxjs', 'ajv'].map((name) => require(name));
console.log(loaded.length, Object.keys(require.cache).length);

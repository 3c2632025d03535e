// Calls the functions of modules and subjects with hostile arguments: caller.js NAME...
// The file "calling" always names the latest, for when the process does not survive it.
const { ftruncateSync, openSync, writeSync } = require('node:fs');
const subjects = require('./subjects.js');
const { makeArguments } = require('./values.js');

const ROUNDS = Number(process.env.GYRE_HOSTILE_ROUNDS ?? 25);

// These reach other sockets or processes, change the whole process, or take as long as they are told.
const LEFT_OUT = new RegExp(
  `^(${`connect createConnection request get listen bind _createServerHandle BoundSocket ClientRequest
    WebSocket lookup lookupService resolve[A-Z].* resolveAny reverse setGlobalProxyFromEnv setServers
    fork _forkChild exec execSync kill _kill abort exit reallyExit execve chdir umask dlopen _debug.*
    _fatalException set(e?[ug]id|groups|Priority) initgroups emit openStdin Worker runMain register.*
    setFlagsFromString .*HeapSnapshot.* queryObjects generatePrime.* (create)?DiffieHellman`
    .split(/\s+/)
    .join('|')})$`,
);

const journal = openSync('calling', 'w');
const leave = process.reallyExit.bind(process);
const ignore = () => {};
process.on('uncaughtException', ignore).on('unhandledRejection', ignore);

function functionsOf(target) {
  const names = new Set();
  for (let at = target; at !== null && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    for (const name of Object.getOwnPropertyNames(at)) names.add(name);
  }
  return [...names].filter((name) => {
    try {
      return name !== 'constructor' && !LEFT_OUT.test(name) && typeof target[name] === 'function';
    } catch {
      return false;
    }
  });
}

function note(text) {
  ftruncateSync(journal);
  writeSync(journal, text, 0);
}

async function main(names) {
  let calls = 0;
  for (const name of names) {
    const make = subjects[name] ?? (() => require(name));
    for (const method of functionsOf(make())) {
      note(`${name}: ${method}`);
      const target = make();
      for (let round = 0; round < ROUNDS; round++, calls++) {
        const args = makeArguments(/^(fs|net|tty)|Socket/.test(name));
        try {
          if (/^[A-Z]/.test(method)) Reflect.construct(target[method], args);
          else target[method](...args);
        } catch {}
      }
      await new Promise(setImmediate);
    }
  }
  note(`survived ${calls} calls`);
  leave(0);
}

main(process.argv.slice(2));

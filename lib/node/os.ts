// node:os
import { constants } from 'gyre:internal/os/constants';
import * as kernel from 'gyre:internal/os/kernel';
import * as machine from 'gyre:internal/os/machine';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/os';

const facts = {
  arch: () => process.arch,
  availableParallelism: () => native.usableCores(),
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 'LE' : 'BE'),
  freemem: kernel.freemem,
  homedir: machine.homedir,
  hostname: () => machine.identity().hostname,
  machine: () => machine.identity().machine,
  platform: () => process.platform,
  release: () => machine.identity().release,
  tmpdir: machine.tmpdir,
  totalmem: kernel.totalmem,
  type: () => machine.identity().type,
  uptime: kernel.uptime,
  version: () => machine.identity().version,
};
// Programs write `${os.hostname}` and get the name.
for (const fact of Object.values(facts))
  Object.assign(fact, { [Symbol.toPrimitive]: () => fact() });

const os = {
  ...facts,
  cpus: kernel.cpus,
  getPriority: machine.getPriority,
  loadavg: kernel.loadavg,
  networkInterfaces: machine.networkInterfaces,
  setPriority: machine.setPriority,
  userInfo: machine.userInfo,
  constants,
  EOL: '\n',
  devNull: '/dev/null',
};
for (const name of ['constants', 'EOL', 'devNull'])
  Object.defineProperty(os, name, { writable: false });

export default os;

// navigator: what the web's global says about the machine and the runtime.
import { errors } from 'gyre:internal/errors';
import { lazy, once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { host } from 'gyre:web/host';
import { defineInterface } from 'gyre:web/idl';

const locking = lazy(() => import('gyre:web/locks'));
const os = lazy(() => import('gyre:node/os'));

const languages = once(() => Object.freeze([new Intl.Collator().resolvedOptions().locale]));

export class Navigator {
  constructor() {
    throw errors.ERR_ILLEGAL_CONSTRUCTOR();
  }

  get hardwareConcurrency(): number {
    return os().default.availableParallelism();
  }

  get language(): string {
    return languages()[0];
  }

  get languages(): readonly string[] {
    return languages();
  }

  get locks(): object {
    return locking().locks;
  }

  /** Packages look for this name to learn that Node's modules are there. */
  get userAgent(): string {
    return host.browser?.userAgent ?? `Node.js/${Number.parseInt(process.versions.node, 10)}`;
  }

  get platform(): string {
    if (process.platform === 'darwin') return 'MacIntel';
    if (process.platform === 'win32') return 'Win32';
    return `${os().default.type()} ${process.arch === 'x64' ? 'x86_64' : process.arch}`;
  }
}

defineInterface(Navigator);

export const navigator: Navigator = Object.create(Navigator.prototype);

// process.allowedNodeEnvironmentFlags: a set that cannot change, and knows every spelling of a flag.
import * as engine from 'gyre:native/engine';

class FlagSet extends Set<string> {
  constructor(flags: string[]) {
    super();
    for (const flag of flags) super.add(flag);
  }

  override has(flag: string): boolean {
    if (typeof flag !== 'string') return false;
    const name = flag.replaceAll('_', '-');
    if (name.startsWith('-')) return super.has(name.replace(/=.*/s, ''));
    return super.has(`--${name}`) || super.has(`-${name}`);
  }

  override add(): this {
    return this;
  }

  override delete(): boolean {
    return false;
  }

  override clear(): void {}
}

export const allowedFlags = Object.freeze(new FlagSet(engine.environmentFlags()));

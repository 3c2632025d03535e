// A TypeScript entry file, run with no build step: typed imports, settings, and true stack positions.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { ZodType } from 'zod';
import { Config, explode, type Failure } from './fixtures/config.ts';
import { tempDir } from './lib/util.cjs';

abstract class Source<T> {
  protected abstract read(): Record<string, unknown>;
  load(schema: ZodType<T>): T | Failure {
    const result = schema.safeParse(this.read());
    return result.success
      ? result.data
      : { fields: result.error.issues.map((issue) => issue.path[0] as string) };
  }
}
class Settings extends Source<Config> implements Disposable {
  static open: number = 0;
  readonly #args: string[];
  constructor(...args: string[]) {
    super();
    this.#args = args;
    Settings.open++;
  }
  protected override read() {
    return {
      ...process.env,
      ...parseArgs({ args: this.#args, options: { region: { type: 'string', short: 'r' } } })
        .values,
    };
  }
  [Symbol.dispose](): void {
    Settings.open--;
  }
}

const file: string = `${tempDir()}/.env`;
writeFileSync(file, '# service settings\nPORT=8080\nDATABASE="db://localhost/shop"\n');
for (const name of ['PORT', 'DATABASE'] as const) delete process.env[name];
process.loadEnvFile(file);
{
  using good = new Settings('-r', 'eu'),
    bad = new Settings('--region=moon');
  assert.deepEqual(good.load(Config), {
    PORT: 8080,
    DATABASE: 'db://localhost/shop',
    region: 'eu',
  } satisfies Config);
  assert.deepEqual(bad.load(Config), { fields: ['region'] });
}
assert.equal(Settings.open, 0);
assert.throws(
  () => explode<'boom'>('boom'),
  (error: Error) => /fixtures\/config\.ts:10:\d+/.test(error.stack as string),
);
console.log('ok ts-entry');

// Built-in modules as ES modules. Many of their exports load more code when read, as `fs.promises`
// does, so each is read only once an importer can see it.
import { requireBuiltin } from 'gyre:internal/modules/commonjs';
import { namesImported } from 'gyre:internal/modules/import-syntax';
import { ModuleRecord } from 'gyre:internal/modules/record';
import * as native from 'gyre:native/modules';

interface Builtin {
  readonly exports: Record<string, unknown>;
  readonly names: string[];
  readonly unread: Set<string>;
}

const builtins = new Map<ModuleRecord, Builtin>();

function read(record: ModuleRecord, { exports, unread }: Builtin, name: string): void {
  unread.delete(name);
  record.setExport(name, Object.hasOwn(exports, name) ? exports[name] : undefined);
}

export function builtinRecord(url: string): ModuleRecord {
  const exports = requireBuiltin(url) as Record<string, unknown>;
  const names = Object.keys(exports).filter((name) => name !== 'default');
  const builtin: Builtin = { exports, names, unread: new Set() };
  const record = ModuleRecord.synthetic(url, 'builtin', names.concat('default'), () => {});
  native.instantiate(record.handle);
  record.setExport('default', exports);
  names.forEach((name) => {
    const descriptor = Object.getOwnPropertyDescriptor(exports, name) as PropertyDescriptor;
    if (Object.hasOwn(descriptor, 'value')) record.setExport(name, descriptor.value);
    else builtin.unread.add(name);
  });
  builtins.set(record, builtin);
  return record;
}

/** Reads the exports that `text` imports under `specifier`, and without a text all of them. */
export function exposeExports(record: ModuleRecord, text?: string, specifier = ''): void {
  const builtin = builtins.get(record);
  if (builtin === undefined || builtin.unread.size === 0) return;
  const wanted = text === undefined ? undefined : namesImported(text, specifier);
  builtin.unread.forEach((name) => {
    if (wanted === undefined || wanted.includes(name)) read(record, builtin, name);
  });
}

export function syncBuiltinESMExports(): void {
  for (const [record, builtin] of builtins) {
    for (const name of builtin.names) {
      if (!builtin.unread.has(name)) read(record, builtin, name);
    }
  }
}

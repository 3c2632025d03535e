// fs.openAsBlob
import * as check from 'gyre:internal/check';
import * as given from 'gyre:internal/fs/given';
import { exactStats, FOLLOW_LINKS } from 'gyre:internal/fs/stats';
import { readFile } from 'gyre:internal/fs/whole-file';
import { runNow } from 'gyre:internal/fs/work';
import { Blob } from 'gyre:web/blob';

export function openBlob(path: unknown, options: unknown): Blob {
  const type = check.string('options.type', given.settings(options).type || '');
  const file = given.path(path);
  exactStats(file, FOLLOW_LINKS).now();
  return new Blob([runNow(readFile(file))], { type });
}

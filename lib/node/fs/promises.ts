// node:fs/promises
import { errors } from 'gyre:internal/errors';
import * as calls from 'gyre:internal/fs/calls';
import { commonCalls } from 'gyre:internal/fs/catalog';
import { constants } from 'gyre:internal/fs/constants';
import * as directory from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import { readFile, Writing, writeAnything } from 'gyre:internal/fs/whole-file';
import { type Description, named, promiseForm, promiseOf, type Work } from 'gyre:internal/fs/work';
import { lazy } from 'gyre:internal/lazy';

const globbing = lazy(() => import('gyre:internal/fs/glob'));
const handles = lazy(() => import('gyre:internal/fs/file-handle'));
const watching = lazy(() => import('gyre:internal/fs/watch-iterator'));

type Forms<Table> = {
  [Name in keyof Table]: Table[Name] extends Description<infer T>
    ? (...args: unknown[]) => Promise<T>
    : never;
};

function promiseForms<Table extends Record<string, Description<unknown>>>(
  table: Table,
): Forms<Table> {
  const forms = Object.entries(table).map(([name, describe]) => [
    name,
    promiseForm(name, describe),
  ]);
  return Object.fromEntries(forms);
}

/** These take a FileHandle where the other forms take a descriptor. */
function wholeFileForm<T>(
  name: string,
  describe: (file: given.Path | number, a: unknown, b: unknown) => Work<T>,
): (file: unknown, a?: unknown, b?: unknown) => Promise<T> {
  return named(name, describe.length, (file: unknown, a?: unknown, b?: unknown) =>
    typeof file === 'object' && file instanceof handles().FileHandle
      ? handles().withHandle(file, name, (fd) => describe(fd, a, b))
      : promiseOf(() => describe(given.path(file), a, b)),
  );
}

export default {
  ...promiseForms({
    ...commonCalls,
    lchmod: () => {
      throw errors.ERR_METHOD_NOT_IMPLEMENTED('lchmod()');
    },
    mkdtempDisposable: directory.disposableDirectory(Symbol.asyncDispose, (removal) =>
      promiseOf(() => removal),
    ),
    open: (path, flags, mode) => handles().open(path, flags, mode),
    realpath: calls.nativeRealpath,
  }),
  readFile: wholeFileForm('readFile', readFile),
  writeFile: wholeFileForm('writeFile', (file, data, options) =>
    writeAnything(file, data, new Writing(options, 'w')),
  ),
  appendFile: wholeFileForm('appendFile', (file, data, options) =>
    writeAnything(file, data, new Writing(options, 'a')),
  ),
  glob: (pattern: unknown, options?: unknown) => globbing().globEach(pattern, options),
  watch: (filename: unknown, options?: unknown) => watching().watch(filename, options),
  constants,
};

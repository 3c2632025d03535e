// node:fs
import * as calls from 'gyre:internal/fs/calls';
import { commonCalls } from 'gyre:internal/fs/catalog';
import { constants } from 'gyre:internal/fs/constants';
import * as directory from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import { close, exists } from 'gyre:internal/fs/irregular';
import * as stats from 'gyre:internal/fs/stats';
import * as transfer from 'gyre:internal/fs/transfer';
import * as wholeFile from 'gyre:internal/fs/whole-file';
import { callbackForm, type Description, runNow, syncForm } from 'gyre:internal/fs/work';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const blobs = lazy(() => import('gyre:internal/fs/blob'));
const cursors = lazy(() => import('gyre:internal/fs/dir'));
const globbing = lazy(() => import('gyre:internal/fs/glob'));
const polling = lazy(() => import('gyre:internal/fs/watch-file'));
const promises = lazy(() => import('gyre:node/fs/promises'));
const readStreams = lazy(() => import('gyre:internal/fs/read-stream'));
const utf8Streams = lazy(() => import('gyre:internal/fs/utf8-stream'));
const watching = lazy(() => import('gyre:internal/fs/watch'));
const writeStreams = lazy(() => import('gyre:internal/fs/write-stream'));

type Forms<Table extends Record<string, Description<unknown>>> = {
  [Name in keyof Table]: (...args: unknown[]) => void;
} & {
  [Name in keyof Table & string as `${Name}Sync`]: Table[Name] extends Description<infer T>
    ? (...args: unknown[]) => T
    : never;
};

/** Gives each call its callback form and its synchronous one. */
function bothForms<Table extends Record<string, Description<unknown>>>(table: Table): Forms<Table> {
  const forms: Record<string, unknown> = {};
  for (const [name, describe] of Object.entries(table)) {
    forms[name] = callbackForm(name, describe);
    forms[`${name}Sync`] = syncForm(`${name}Sync`, describe);
  }
  return forms as Forms<Table>;
}

const regular = bothForms({
  ...commonCalls,
  appendFile: wholeFile.appendFile,
  fchmod: calls.fchmod,
  fchown: calls.fchown,
  fdatasync: calls.fdatasync,
  fstat: stats.fstat,
  fsync: calls.fsync,
  ftruncate: calls.ftruncate,
  futimes: calls.futimes,
  glob: (pattern, options) => globbing().globAll(pattern, options),
  open: calls.open,
  readFile: wholeFile.readFile,
  realpath: calls.realpath,
  writeFile: wholeFile.writeFile,
});
Object.assign(regular.realpath, { native: callbackForm('realpath', calls.nativeRealpath) });
Object.assign(regular.realpathSync, { native: syncForm('realpathSync', calls.nativeRealpath) });

type StreamClass<T> = new (path: unknown, options?: unknown) => T;
type ReadStream = import('gyre:internal/fs/read-stream').ReadStream;
type WriteStream = import('gyre:internal/fs/write-stream').WriteStream;

const eager = {
  ...regular,
  close,
  closeSync: syncForm('closeSync', calls.close),
  exists,
  existsSync: syncForm('existsSync', calls.exists),
  lchmod: undefined,
  lchmodSync: undefined,
  mkdtempDisposableSync: syncForm(
    'mkdtempDisposableSync',
    directory.disposableDirectory(Symbol.dispose, runNow),
  ),
  read: transfer.callbackTransfer('read', transfer.read),
  readSync: transfer.readSync,
  readv: transfer.callbackTransfer('readv', transfer.readv),
  readvSync: transfer.syncTransfer('readvSync', transfer.readv),
  write: transfer.callbackTransfer('write', transfer.write),
  writeSync: transfer.syncTransfer('writeSync', transfer.write),
  writev: transfer.callbackTransfer('writev', transfer.writev),
  writevSync: transfer.syncTransfer('writevSync', transfer.writev),

  createReadStream: (path: unknown, options?: unknown): ReadStream =>
    new fs.ReadStream(path, options),
  createWriteStream: (path: unknown, options?: unknown): WriteStream =>
    new fs.WriteStream(path, options),
  openAsBlob: (path: unknown, options?: unknown) =>
    Promise.resolve(blobs().openBlob(path, options)),
  openAsBlobSync: (path: unknown, options?: unknown) => blobs().openBlob(path, options),
  watch: (filename: unknown, options?: unknown, listener?: unknown) =>
    watching().watch(filename, options, listener),
  watchFile: (filename: unknown, options?: unknown, listener?: unknown) =>
    polling().watchFile(filename, options, listener),
  unwatchFile: (filename: unknown, listener?: unknown) => polling().unwatchFile(filename, listener),

  Dirent: directory.Dirent,
  Stats: stats.Stats,
  _toUnixTimestamp: given.time,
  constants,
};

const fs = eager as typeof eager & {
  ReadStream: StreamClass<ReadStream>;
  WriteStream: StreamClass<WriteStream>;
};
defineLazy(fs, 'Dir', () => cursors().Dir);
defineLazy(fs, 'ReadStream', () => readStreams().ReadStream);
defineLazy(fs, 'WriteStream', () => writeStreams().WriteStream);
defineLazy(fs, 'FileReadStream', () => readStreams().ReadStream);
defineLazy(fs, 'FileWriteStream', () => writeStreams().WriteStream);
defineLazy(fs, 'Utf8Stream', () => utf8Streams().Utf8Stream);
defineLazy(fs, 'promises', () => promises().default);

export default fs;

// The calls that node:fs and node:fs/promises both offer, with the same arguments and results.
import * as calls from 'gyre:internal/fs/calls';
import * as directory from 'gyre:internal/fs/directory';
import * as stats from 'gyre:internal/fs/stats';
import { lazy } from 'gyre:internal/lazy';

const copying = lazy(() => import('gyre:internal/fs/copy'));
const cursors = lazy(() => import('gyre:internal/fs/dir'));

export const commonCalls = {
  access: calls.access,
  chmod: calls.chmod,
  chown: calls.chown,
  copyFile: calls.copyFile,
  cp: (src: unknown, dest: unknown, options: unknown) => copying().cp(src, dest, options),
  lchown: calls.lchown,
  link: calls.link,
  lstat: stats.lstat,
  lutimes: calls.lutimes,
  mkdir: directory.mkdir,
  mkdtemp: directory.mkdtemp,
  opendir: (path: unknown, options: unknown) => cursors().opendir(path, options),
  readdir: directory.readdir,
  readlink: calls.readlink,
  rename: calls.rename,
  rm: directory.rm,
  rmdir: directory.rmdir,
  stat: stats.stat,
  statfs: stats.statfs,
  symlink: calls.symlink,
  truncate: calls.truncate,
  unlink: calls.unlink,
  utimes: calls.utimes,
};

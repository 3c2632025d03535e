// node:path
import { defineLazy, lazy } from 'gyre:internal/lazy';
import * as posix from 'gyre:internal/path/posix';

const win32 = lazy(() => import('gyre:internal/path/win32'));

type Platform = typeof posix & { posix: Platform; win32: Platform };

const path = { ...posix, _makeLong: posix.toNamespacedPath } as unknown as Platform;
defineLazy(path, 'win32', () => {
  const windows = { ...win32(), _makeLong: win32().toNamespacedPath };
  return Object.assign(windows, { win32: windows, posix: path });
});
path.posix = path;

export default path;

// The two callback forms that break the pattern.
import * as check from 'gyre:internal/check';
import * as calls from 'gyre:internal/fs/calls';
import { promiseForm } from 'gyre:internal/fs/work';
import { customPromisify } from 'gyre:internal/util/promisify';

function rethrow(error: Error | null): void {
  if (error !== null) throw error;
}

/** Its callback is optional. */
export function close(fd: unknown, callback: unknown = rethrow): void {
  const closing = calls.close(fd);
  const done = check.func('cb', callback) as typeof rethrow;
  closing.later('FSREQCALLBACK', (error) => done(error));
}

/** Its callback takes no error. */
export function exists(path: unknown, callback: unknown): void {
  const done = check.func('cb', callback) as (found: boolean) => void;
  calls.exists(path).later('FSREQCALLBACK', (_error, found) => done(found));
}
Object.defineProperty(exists, customPromisify, { value: promiseForm('exists', calls.exists) });

// node:test
import * as check from 'gyre:internal/check';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import * as api from 'gyre:internal/test/api';
import type { RunOptions } from 'gyre:internal/test/run';

const contexts = lazy(() => import('gyre:internal/test/context'));
const mocks = lazy(() => import('gyre:internal/test/mock/tracker'));
const running = lazy(() => import('gyre:internal/test/run'));
const snapshots = lazy(() => import('gyre:internal/test/snapshot'));

type Snapshots = ReturnType<typeof snapshots>;

const test = Object.assign(api.test, api, {
  describe: api.suite,
  it: api.test,
  run: (options?: RunOptions) => running().run(options),
  assert: {
    register(name: string, fn: check.AnyFunction): void {
      contexts().customAssertions.set(check.string('name', name), check.func('fn', fn));
    },
  },
  snapshot: {
    setDefaultSnapshotSerializers: (serializers) =>
      snapshots().setDefaultSnapshotSerializers(serializers),
    setResolveSnapshotPath: (fn) => snapshots().setResolveSnapshotPath(fn),
  } satisfies Partial<Snapshots>,
});
defineLazy(test, 'mock', () => new (mocks().MockTracker)());

export default test;

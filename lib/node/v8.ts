// node:v8
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import * as check from 'gyre:internal/check';
import { defineErrors, notBuilt } from 'gyre:internal/errors';
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import * as heap from 'gyre:internal/v8/heap';
import { GCProfiler, startCpuProfile, startHeapProfile } from 'gyre:internal/v8/profiles';
import * as serdes from 'gyre:internal/v8/serdes';
import * as native from 'gyre:native/v8';

const snapshotErrors = defineErrors({
  ERR_NOT_BUILDING_SNAPSHOT: [
    Error,
    'Operation cannot be invoked when not building startup snapshot',
  ],
});

function needsSnapshot(): never {
  throw snapshotErrors.ERR_NOT_BUILDING_SNAPSHOT();
}

/** Like Node's, it does nothing unless coverage was asked for. */
function coverage(name: string): () => void {
  return () => {
    if (process.env.NODE_V8_COVERAGE) notBuilt(name)();
  };
}

const ABORT_FLAG = /--abort[-_]on[-_]uncaught[-_]exception(?=\s|$)/g;

function setFlagsFromString(flags: string): void {
  const rest = check.string('flags', flags).replace(ABORT_FLAG, '');
  // V8 would abort before the program's capture callbacks were asked.
  if (rest !== flags) launch().flags.push(['--abort-on-uncaught-exception', '']);
  native.setFlags(rest);
}

export default {
  ...serdes,
  cachedDataVersionTag: native.cachedDataVersionTag,
  getHeapSnapshot: heap.getHeapSnapshot,
  getHeapStatistics: heap.getHeapStatistics,
  getHeapSpaceStatistics: heap.getHeapSpaceStatistics,
  getHeapCodeStatistics: heap.getHeapCodeStatistics,
  getCppHeapStatistics: heap.getCppHeapStatistics,
  setFlagsFromString,
  takeCoverage: coverage('v8.takeCoverage'),
  stopCoverage: coverage('v8.stopCoverage'),
  writeHeapSnapshot: heap.writeHeapSnapshot,
  promiseHooks,
  queryObjects: heap.queryObjects,
  startupSnapshot: {
    addDeserializeCallback: needsSnapshot,
    addSerializeCallback: needsSnapshot,
    setDeserializeMainFunction: needsSnapshot,
    isBuildingSnapshot: (): boolean => false,
  },
  setHeapSnapshotNearHeapLimit: heap.setHeapSnapshotNearHeapLimit,
  setHeapProfileNearHeapLimit: notBuilt('v8.setHeapProfileNearHeapLimit'),
  GCProfiler,
  isStringOneByteRepresentation: (content: string): boolean =>
    native.isOneByte(check.string('content', content)),
  startCpuProfile,
  startHeapProfile,
};

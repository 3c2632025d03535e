// node:sea. gyre makes no single executable applications, so no program is one.
import { defineErrors } from 'gyre:internal/errors';

const failures = defineErrors({
  ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION: [
    Error,
    'Operation cannot be invoked when not in a single-executable application',
  ],
});

function refuse(): never {
  throw failures.ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION();
}

export default {
  isSea: (): boolean => false,
  getAsset: refuse,
  getRawAsset: refuse,
  getAssetAsBlob: refuse,
  getAssetKeys: refuse,
};

// node:util/types
import * as all from 'gyre:internal/util/types';

const { keyObjects: _keyObjects, cryptoKeys: _cryptoKeys, isError: _isError, ...types } = all;

export default types;

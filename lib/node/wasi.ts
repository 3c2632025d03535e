// node:wasi, which loads so that a package that only may use it does.
import { notBuilt } from 'gyre:internal/errors';

export default { WASI: notBuilt('wasi.WASI') };

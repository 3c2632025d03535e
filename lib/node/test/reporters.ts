// node:test/reporters
import { notBuilt } from 'gyre:internal/errors';
import { dot, junit, spec, tap } from 'gyre:internal/test/reporters/public';

export default { dot, junit, spec, tap, lcov: notBuilt('the lcov reporter') };

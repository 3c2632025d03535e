// node:dns/promises
import { errorCodes } from 'gyre:internal/dns/errors';
import {
  getDefaultResultOrder,
  lookupPromise,
  lookupServicePromise,
  setDefaultResultOrder,
} from 'gyre:internal/dns/lookup';
import { PromiseResolver, promiseFunctions } from 'gyre:internal/dns/resolver';

export default {
  lookup: lookupPromise,
  lookupService: lookupServicePromise,
  Resolver: PromiseResolver,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ...errorCodes,
  ...promiseFunctions,
};

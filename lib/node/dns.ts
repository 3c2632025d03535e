// node:dns
import { errorCodes } from 'gyre:internal/dns/errors';
import {
  getDefaultResultOrder,
  hintFlags,
  lookup,
  lookupService,
  setDefaultResultOrder,
} from 'gyre:internal/dns/lookup';
import { callbackFunctions, Resolver } from 'gyre:internal/dns/resolver';
import { defineLazy, lazy } from 'gyre:internal/lazy';

const promises = lazy(() => import('gyre:node/dns/promises'));

const dns = {
  lookup,
  lookupService,
  Resolver,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ...hintFlags,
  ...errorCodes,
  ...callbackFunctions,
};
defineLazy(dns, 'promises', () => promises().default);

export default dns;

// node:domain
import { activeDomain, Domain, entered } from 'gyre:internal/domain/domain';

const create = (): Domain => new Domain();

export default {
  _stack: entered,
  Domain,
  createDomain: create,
  create,
  get active(): Domain | null | undefined {
    return activeDomain();
  },
};

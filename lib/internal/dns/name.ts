// Host names as they travel.
import { lazy } from 'gyre:internal/lazy';

const urls = lazy(() => import('gyre:node/url'));

/** An international name becomes Punycode. One that cannot is left for the resolver to refuse. */
export function asciiName(name: string): string {
  return /^\p{ASCII}*$/u.test(name) ? name : urls().default.domainToASCII(name) || name;
}

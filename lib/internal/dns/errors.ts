// The errors of name resolution, and the constants that name their codes.
import { defineErrors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { type Status, statusName } from 'gyre:internal/net/status';

const inspection = lazy(() => import('gyre:internal/util/inspect'));

export const dnsErrors = defineErrors({
  ERR_DNS_SET_SERVERS_FAILED: [
    Error,
    (reason: string, servers: unknown) =>
      `c-ares failed to set servers: "${reason}" [${inspection().inspect(servers)}]`,
  ],
  ERR_INVALID_ARG_VALUE: [TypeError, (message: string) => message],
});

const NAMES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP
  CONNREFUSED TIMEOUT EOF FILE NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED
  LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;

export const errorCodes: Record<string, string> = Object.fromEntries(
  NAMES.split(/\s+/).map((name) => [name, name === 'EOF' ? name : `E${name}`]),
);

/** "getaddrinfo ENOTFOUND example.invalid". The cause is the system's number, or c-ares's name. */
export function resolutionError(cause: Status | string, syscall: string, hostname: string): Error {
  const errno = typeof cause === 'number' ? cause : undefined;
  const name = typeof cause === 'number' ? statusName(cause) : cause;
  const code = name === 'EAI_NONAME' || name === 'EAI_NODATA' ? 'ENOTFOUND' : name;
  const error = new Error(`${syscall} ${code}${hostname ? ` ${hostname}` : ''}`);
  return Object.assign(error, { errno, code, syscall }, hostname ? { hostname } : {});
}

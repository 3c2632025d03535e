// tls.checkServerIdentity(): whether a certificate is for the host that was asked for (RFC 6125).
import { lazy } from 'gyre:internal/lazy';
import { isIP } from 'gyre:internal/net/address';
import { tlsErrors } from 'gyre:internal/tls/errors';

const addresses = lazy(() => import('gyre:internal/net/socket-address'));
const urls = lazy(() => import('gyre:node/url'));

export interface Named {
  subject?: { CN?: string | string[] };
  subjectaltname?: string;
}

/** A name that could be mistaken for syntax is quoted as in JSON. */
function altNames(list: string): [kind: string, name: string][] {
  const entry = /([^":]*):?("(?:[^"\\]|\\.)*"|[^"]*?)(?:, |$)/y;
  const found: [string, string][] = [];
  while (entry.lastIndex < list.length) {
    const [, kind, name] = entry.exec(list) ?? [];
    if (name === undefined) throw tlsErrors.ERR_TLS_CERT_ALTNAME_FORMAT();
    found.push([kind, name.startsWith('"') ? JSON.parse(name) : name]);
  }
  return found;
}

/** Only ASCII is folded, since other letters may fold into it. */
function labelsOf(name: string): string[] {
  return name
    .replace(/\.$/, '')
    .replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .split('.');
}

function matches(host: string[], pattern: string): boolean {
  const labels = labelsOf(pattern);
  if (labels.length !== host.length || !labels.every((label) => /^[!-~]+$/.test(label))) {
    return false;
  }
  if (!labels.every((label, index) => index === 0 || label === host[index])) return false;
  const [before, after, ...more] = labels[0].split('*');
  if (after === undefined || labels[0].includes('xn--')) return labels[0] === host[0];
  // A wildcard stands for part of one label, and never directly under a top-level domain.
  return (
    more.length === 0 &&
    labels.length > 2 &&
    host[0].length >= Math.max(1, before.length + after.length) &&
    host[0].startsWith(before) &&
    host[0].endsWith(after)
  );
}

function canonical(ip: string): string | undefined {
  if (isIP(ip) !== 6) return isIP(ip) ? ip : undefined;
  return new (addresses().SocketAddress)({ address: ip, family: 'ipv6' }).address;
}

function mismatch(host: string, { subject, subjectaltname = '' }: Named): string | undefined {
  const all = altNames(subjectaltname);
  const named = (wanted: string): string[] =>
    all.flatMap(([kind, name]) => (kind === wanted ? [name] : []));
  if (isIP(host)) {
    const listed = named('IP Address').map(canonical);
    if (listed.includes(canonical(host))) return undefined;
    return `IP: ${host} is not in the cert's list: ${listed.join(', ')}`;
  }
  // The resolver takes such characters as U+3002 for dots, so a wildcard must not span them.
  const labels = labelsOf(/[^\0-~]/.test(host) ? urls().default.domainToASCII(host) : host);
  const dnsNames = named('DNS');
  const patterns = dnsNames.length > 0 ? dnsNames : [subject?.CN || []].flat();
  if (patterns.length === 0) return 'Cert does not contain a DNS name';
  if (patterns.some((pattern) => matches(labels, pattern))) return undefined;
  return dnsNames.length > 0
    ? `Host: ${host}. is not in the cert's altnames: ${subjectaltname}`
    : `Host: ${host}. is not cert's CN: ${subject?.CN}`;
}

export function checkServerIdentity(hostname: unknown, cert: Named): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, '');
  const reason = mismatch(host, cert);
  return reason === undefined ? reason : tlsErrors.ERR_TLS_CERT_ALTNAME_INVALID(reason, host, cert);
}

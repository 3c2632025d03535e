// url.resolve(): RFC 3986, section 5, on text that url.parse() has tidied. It departs from the RFC
// where comments say so.
import { wantsSlashes } from 'gyre:internal/url/legacy-syntax';

/** Each part keeps its delimiter, so that an empty part differs from an absent one. */
interface Reference {
  scheme: string;
  authority: string;
  path: string;
  query: string;
  fragment: string;
}

function split(href: string): Reference {
  const [, scheme = '', authority = '', path = '', query = '', fragment = ''] =
    /^([a-z\d.+-]+:)?(\/\/[^/?#]*)?([^?#]*)(\?[^#]*)?(.*)/is.exec(href) ?? [];
  return { scheme, authority, path, query, fragment };
}

/** A base that is itself relative may be climbed out of. */
function withoutDots(path: string, mayClimb: boolean): string {
  const root = path.startsWith('/') ? '/' : '';
  const segments = path.slice(root.length).split('/');
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment === '..' ? mayClimb && !root : segment !== '.') kept.push(segment);
  }
  const last = segments.at(-1);
  if ((last === '.' || last === '..') && segments.length > 1) kept.push('');
  return root + kept.join('/');
}

const hostOf = (authority: string): string => authority.replace(/^\/\/(?:.*@)?/, '');

/** After a change to a scheme that needs a host, the path's first name serves as one. */
function switchScheme(base: Reference, target: Reference): Reference {
  if (target.authority || !wantsSlashes(target.scheme)) return target;
  if (target.scheme === 'file:') return target;
  const [, host = '', path = ''] = /^\/*([^/]*)(.*)/.exec(target.path) ?? [];
  return { ...target, authority: host || base.authority ? `//${host}` : '', path: path || '/' };
}

function merge(base: Reference, target: Reference): Reference {
  if (target.scheme && target.scheme !== base.scheme) return switchScheme(base, target);
  const { scheme } = base;
  if (target.authority && !target.scheme) return { ...target, scheme };
  // A repeated scheme is ignored, unless it is one like mailto, whose path is no hierarchy.
  if (target.authority || (target.scheme && target.path && !wantsSlashes(scheme))) {
    // Credentials carry over to the same host, and to no other.
    const same = hostOf(base.authority) === target.authority.slice(2) && target.authority !== '';
    const authority = same || target.authority === '//' ? base.authority : target.authority;
    return { ...target, authority, path: withoutDots(target.path, false) };
  }
  if (target.path === '') {
    return { ...base, query: target.query || base.query, fragment: target.fragment };
  }
  const folder = base.path.slice(0, base.path.lastIndexOf('/') + 1) || (base.authority && '/');
  const joined = target.path.startsWith('/') ? target.path : folder + target.path;
  return { ...target, scheme, authority: base.authority, path: withoutDots(joined, scheme === '') };
}

export function resolveHref(base: string, target: string): string {
  const { scheme, authority, path, query, fragment } = merge(split(base), split(target));
  return scheme + authority + path + query + fragment;
}

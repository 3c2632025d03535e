// The `socket` that a session or a request shows. Reading or writing the real one would corrupt the
// connection, so some members are refused and some go to another object.
import type { Wire } from 'gyre:internal/http/wire';
import { h2Errors } from 'gyre:internal/http2/errors';

/** `holderOf` gives the object that has a member, or undefined for one that is refused. */
export function socketView(
  owner: object,
  holderOf: (name: PropertyKey) => object | undefined,
): Wire {
  function holder(name: PropertyKey): Record<PropertyKey, unknown> {
    const found = holderOf(name);
    if (found === undefined) throw h2Errors.ERR_HTTP2_NO_SOCKET_MANIPULATION();
    return found as Record<PropertyKey, unknown>;
  }
  return new Proxy(owner, {
    get(_, name) {
      const target = holder(name);
      const value = target[name];
      return typeof value === 'function' && name !== 'constructor' ? value.bind(target) : value;
    },
    set: (_, name, value) => Reflect.set(holder(name), name, value),
    has: (_, name) => name in (holderOf(name) ?? { [name]: true }),
    getPrototypeOf: () => Object.getPrototypeOf(holder('constructor')),
  }) as Wire;
}

// WebSocket and CloseEvent, which node:http exports too. Importing all of that module reads them, so
// each is a stand-in that loads undici only once it is used.
import { lazy, once } from 'gyre:internal/lazy';

const fetching = lazy(() => import('gyre:web/fetch'));

type Trap = (...args: unknown[]) => unknown;

function standIn(name: 'WebSocket' | 'CloseEvent'): object {
  // A bound class can be constructed, and has no `prototype` of its own to get in the way.
  const shell = Object.defineProperty(class {}.bind(null), 'name', { value: name });
  const real = once(() => {
    const loaded = fetching()[name];
    Object.defineProperties(shell, Object.getOwnPropertyDescriptors(loaded));
    Object.setPrototypeOf(shell, Object.getPrototypeOf(loaded));
    Object.defineProperty(loaded.prototype, 'constructor', { value: proxy });
    return loaded;
  });
  const traps: Record<string, Trap> = {};
  for (const trap of Object.getOwnPropertyNames(Reflect)) {
    const act = Reflect[trap as keyof typeof Reflect] as Trap;
    traps[trap] = (_, ...args) => {
      const loaded = real();
      return act(trap === 'construct' ? loaded : shell, ...args);
    };
  }
  const proxy: object = new Proxy(shell, traps);
  return proxy;
}

export const WebSocket = standIn('WebSocket');
export const CloseEvent = standIn('CloseEvent');

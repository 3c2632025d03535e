// node:timers
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { clearImmediate, setImmediate } from 'gyre:internal/timers/immediate';
import { clearInterval, clearTimeout, setInterval, setTimeout } from 'gyre:internal/timers/timeout';

const promises = lazy(() => import('gyre:node/timers/promises'));

const timers = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,
};
defineLazy(timers, 'promises', () => promises().default);

export default timers;

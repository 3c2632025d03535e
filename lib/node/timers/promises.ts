// node:timers/promises
import { scheduler, setImmediate, setInterval, setTimeout } from 'gyre:internal/timers/promises';

export default { setTimeout, setImmediate, setInterval, scheduler };

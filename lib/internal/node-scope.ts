// What bundled packages see in place of Node's globals, which the browser host lacks or defines in
// its own way. tools/link.ts arranges that.
export { Buffer } from 'gyre:internal/buffer/buffer';
export { process } from 'gyre:internal/process/process';
export { clearImmediate, setImmediate } from 'gyre:internal/timers/immediate';
export { clearInterval, clearTimeout, setInterval, setTimeout } from 'gyre:internal/timers/timeout';

export const global = globalThis;

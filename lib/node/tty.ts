// node:tty
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { isatty } from 'gyre:internal/tty/detect';

// Most programs want only isatty(), and the streams bring in all of net.
const streams = lazy(() => import('gyre:internal/tty/streams'));

const tty = { isatty };
defineLazy(tty, 'ReadStream', () => streams().ReadStream);
defineLazy(tty, 'WriteStream', () => streams().WriteStream);

export default tty as typeof tty & Pick<ReturnType<typeof streams>, 'ReadStream' | 'WriteStream'>;

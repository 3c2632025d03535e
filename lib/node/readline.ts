// node:readline
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { clearLine, clearScreenDown, cursorTo, moveCursor } from 'gyre:internal/readline/cursor';
import { Interface, type InterfaceArguments } from 'gyre:internal/readline/interface';
import { emitKeypressEvents } from 'gyre:internal/readline/keypress';

const promises = lazy(() => import('gyre:node/readline/promises'));

const readline = {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface: (...args: InterfaceArguments): Interface => new Interface(...args),
  cursorTo,
  emitKeypressEvents,
  moveCursor,
};
defineLazy(readline, 'promises', () => promises().default);

export default readline;

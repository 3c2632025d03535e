// Moving a terminal's cursor and clearing its lines, at once or as a batch.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { isWritable } from 'gyre:internal/stream/probe';
import { nextTick } from 'gyre:internal/ticks';

const { ERR_INVALID_CURSOR_POS } = defineErrors({
  ERR_INVALID_CURSOR_POS: [TypeError, 'Cannot set cursor row without setting its column'],
});

type Written = (error?: unknown) => void;

export interface Screen {
  write(text: string, callback?: Written): boolean;
}

type MaybeScreen = Screen | null | undefined;

const CSI = '\x1b[';
const CLEAR_DOWN = `${CSI}0J`;

function goTo(x: number, y: unknown): string {
  return typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`;
}

function goBy(dx: number, dy: number): string {
  const along = (by: number, back: string, forth: string): string =>
    by ? `${CSI}${Math.abs(by)}${by < 0 ? back : forth}` : '';
  return along(dx, 'D', 'C') + along(dy, 'A', 'B');
}

function erase(direction: number): string {
  return `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;
}

function send(screen: MaybeScreen, text: string, callback: Written | undefined): boolean {
  if (callback !== undefined) check.func('callback', callback);
  if (screen && text !== '') return screen.write(text, callback);
  if (callback) nextTick(callback, null);
  return true;
}

export function cursorTo(
  screen: MaybeScreen,
  x: number,
  y?: number | Written,
  callback?: Written,
): boolean {
  const done = typeof y === 'function' ? y : callback;
  if (Number.isNaN(x)) throw errors.ERR_INVALID_ARG_VALUE('x', x);
  if (Number.isNaN(y)) throw errors.ERR_INVALID_ARG_VALUE('y', y);
  if (screen && typeof x !== 'number' && typeof y === 'number') throw ERR_INVALID_CURSOR_POS();
  return send(screen, typeof x === 'number' ? goTo(x, y) : '', done);
}

export function moveCursor(
  screen: MaybeScreen,
  dx: number,
  dy: number,
  callback?: Written,
): boolean {
  return send(screen, goBy(dx, dy), callback);
}

export function clearLine(screen: MaybeScreen, direction: number, callback?: Written): boolean {
  return send(screen, erase(direction), callback);
}

export function clearScreenDown(screen: MaybeScreen, callback?: Written): boolean {
  return send(screen, CLEAR_DOWN, callback);
}

/** The Readline of readline/promises. */
export class Readline {
  readonly #screen: Screen;
  readonly #autoCommit: boolean;
  #pending = '';

  constructor(screen: Screen, options?: { autoCommit?: boolean }) {
    if (!isWritable(screen)) throw errors.ERR_INVALID_ARG_TYPE('stream', 'Writable', screen);
    this.#screen = screen;
    this.#autoCommit = check.boolean('options.autoCommit', options?.autoCommit ?? false);
  }

  #add(text: string): this {
    if (!this.#autoCommit) this.#pending += text;
    else if (text !== '') nextTick(() => this.#screen.write(text));
    return this;
  }

  cursorTo(x: number, y?: number): this {
    check.integer('x', x);
    if (y !== undefined && y !== null) check.integer('y', y);
    return this.#add(goTo(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    return dx || dy ? this.#add(goBy(check.integer('dx', dx), check.integer('dy', dy))) : this;
  }

  clearLine(direction: number): this {
    return this.#add(erase(check.integer('dir', direction, { min: -1, max: 1 })));
  }

  clearScreenDown(): this {
    return this.#add(CLEAR_DOWN);
  }

  commit(): Promise<unknown> {
    const text = this.#pending;
    this.#pending = '';
    return new Promise((resolve) => this.#screen.write(text, resolve));
  }

  rollback(): this {
    this.#pending = '';
    return this;
  }
}

// fs.watchFile, which compares a file's status at intervals.
import * as check from 'gyre:internal/check';
import { EventEmitter, type Listener } from 'gyre:internal/events/emitter';
import * as given from 'gyre:internal/fs/given';
import { type AnyStats, stat, zeroStats } from 'gyre:internal/fs/stats';
import { resolve } from 'gyre:internal/path/posix';
import { nextTick } from 'gyre:internal/ticks';
import { clearTimeout, MAX_DELAY, setTimeout, type Timeout } from 'gyre:internal/timers/timeout';

const DEFAULT_INTERVAL = 5007;
const COMPARED = [
  'ctimeMs',
  'mtimeMs',
  'birthtimeMs',
  'size',
  'mode',
  'uid',
  'gid',
  'ino',
  'dev',
] as const;

/** By absolute path. All who watch a file share its watcher. */
const watchers = new Map<string, StatWatcher>();

class StatWatcher extends EventEmitter {
  readonly #path: string;
  readonly #bigint: boolean;
  #timer: Timeout | undefined;
  /** As last seen. It outlasts the file, to be the `previous` of its return. */
  #seen: AnyStats;
  #present: boolean | undefined;

  constructor(path: string, interval: number, bigint: boolean) {
    super();
    this.#path = path;
    this.#bigint = bigint;
    this.#seen = zeroStats(bigint);
    this.#timer = setTimeout(() => this.#look(), Math.min(Math.max(interval, 1), MAX_DELAY));
    this.#look();
  }

  #look(): void {
    stat(this.#path, { bigint: this.#bigint }).later('FSREQCALLBACK', (_error, current) => {
      if (this.#timer === undefined) return;
      this.#timer.refresh();
      this.#compare(current);
    });
  }

  #compare(current: AnyStats | undefined): void {
    const [previous, wasPresent] = [this.#seen, this.#present];
    this.#present = current !== undefined;
    if (current === undefined) {
      if (wasPresent !== false) this.emit('change', zeroStats(this.#bigint), previous);
      return;
    }
    // A copy, since listeners may change what they are given.
    this.#seen = Object.assign(Object.create(Object.getPrototypeOf(current)), current);
    if (wasPresent === undefined) return;
    if (!wasPresent || COMPARED.some((field) => current[field] !== previous[field])) {
      this.emit('change', current, previous);
    }
  }

  ref(): this {
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#timer?.unref();
    return this;
  }

  stop(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    watchers.delete(this.#path);
    nextTick(() => this.emit('stop'));
  }
}

export function watchFile(filename: unknown, options: unknown, listener: unknown): StatWatcher {
  const path = resolve(given.textPath(filename, 'filename'));
  const hasOptions = typeof options === 'object' && options !== null;
  const {
    interval = DEFAULT_INTERVAL,
    persistent = true,
    bigint,
  } = hasOptions ? (options as given.Options) : given.NO_OPTIONS;
  const onChange = check.func(
    'listener',
    hasOptions ? listener : (options ?? listener),
  ) as Listener;
  const period = check.integer('interval', interval, check.UINT32);
  const isNew = !watchers.has(path);
  const watcher = watchers.getOrInsertComputed(
    path,
    () => new StatWatcher(path, period, Boolean(bigint)),
  );
  if (persistent) watcher.ref();
  else if (isNew) watcher.unref();
  return watcher.on('change', onChange);
}

export function unwatchFile(filename: unknown, listener: unknown): void {
  const watcher = watchers.get(resolve(given.textPath(filename, 'filename')));
  if (typeof listener === 'function') watcher?.off('change', listener as Listener);
  else watcher?.removeAllListeners('change');
  if (watcher?.listenerCount('change') === 0) watcher.stop();
}

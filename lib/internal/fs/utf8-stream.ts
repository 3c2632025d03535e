// fs.Utf8Stream: a writer for logs, which gathers small writes and can be flushed at once.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { pause } from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import {
  Custom,
  type Done,
  type Plan,
  runLater,
  runNow,
  type Step,
  type SystemFailure,
} from 'gyre:internal/fs/work';
import { dirname } from 'gyre:internal/path/posix';
import { nextTick } from 'gyre:internal/ticks';
import { clearInterval, setInterval, type Timeout } from 'gyre:internal/timers/timeout';
import publicFs from 'gyre:node/fs';

const DEFAULT_MAX_WRITE = 16 * 1024;
const RETRY_DELAY = 100;

type Calls = Record<string, (...args: unknown[]) => unknown>;
type Retry = (error: Error, writing: number, waiting: number) => boolean;
type Outcome = (error: Error | null) => void;

function settingsOf(options: given.Options) {
  const amount = (name: string, fallback = 0): number =>
    check.integer(`options.${name}`, options[name] || fallback, check.UINT32);
  const { contentMode = 'utf8', retryEAGAIN = () => true, fs = {} } = options;
  const settings = {
    append: given.switched(options, 'append', true),
    contentMode: check.oneOf('options.contentMode', contentMode, ['buffer', 'utf8']),
    fsync: given.switched(options, 'fsync', false),
    maxLength: amount('maxLength'),
    maxWrite: amount('maxWrite', DEFAULT_MAX_WRITE),
    minLength: amount('minLength'),
    mkdir: given.switched(options, 'mkdir', false),
    mode: options.mode,
    periodicFlush: amount('periodicFlush'),
    retry: check.func('options.retryEAGAIN', retryEAGAIN) as Retry,
    sync: given.switched(options, 'sync', false),
    calls: { ...publicFs, ...check.object('options.fs', fs) } as object as Calls,
  };
  if (settings.minLength >= settings.maxWrite) {
    const reason = `should be smaller than maxWrite (${settings.maxWrite})`;
    throw errors.ERR_INVALID_ARG_VALUE('minLength', settings.minLength, reason);
  }
  return settings;
}

export class Utf8Stream extends EventEmitter {
  readonly #settings: ReturnType<typeof settingsOf>;
  readonly #ticker: Timeout | undefined;
  /** Not yet handed to a write, and how many bytes that is. */
  readonly #waiting: (string | Uint8Array)[] = [];
  #waitingSize = 0;
  /** Opening, writing and closing take turns. The first is running. */
  readonly #turns: (() => void)[] = [];
  #drainQueued = false;
  #inFlight = 0;
  #fd = -1;
  #file: unknown = null;
  #state: 'open' | 'ending' | 'destroyed' = 'open';

  constructor(options: unknown = {}) {
    super();
    const all = given.settings(options);
    this.#settings = settingsOf(all);
    const target = all.fd ?? all.dest;
    if (typeof target === 'number') {
      this.#fd = target;
      nextTick(() => this.emit('ready'));
    } else if (typeof target === 'string') {
      this.reopen(target);
    } else {
      throw errors.ERR_INVALID_ARG_TYPE('fd', ['number', 'string'], target);
    }
    const { periodicFlush } = this.#settings;
    if (periodicFlush > 0) this.#ticker = setInterval(() => this.#drain(), periodicFlush).unref();
  }

  static {
    const shown = ['append', 'contentMode', 'fsync', 'maxLength', 'minLength', 'mkdir'] as const;
    for (const name of [...shown, 'mode', 'periodicFlush', 'sync'] as const) {
      Object.defineProperty(Utf8Stream.prototype, name, {
        get(this: Utf8Stream) {
          return this.#settings[name];
        },
        configurable: true,
      });
    }
  }

  get fd(): number {
    return this.#fd;
  }

  get file(): unknown {
    return this.#file;
  }

  get writing(): boolean {
    return this.#turns.length > 0;
  }

  write(data: unknown): boolean {
    this.#refuseIfDestroyed();
    const { contentMode, maxLength, minLength, maxWrite } = this.#settings;
    if (contentMode === 'utf8') check.string('data', data);
    else if (!Buffer.isBuffer(data)) throw errors.ERR_INVALID_ARG_TYPE('data', 'Buffer', data);
    const size = Buffer.byteLength(data as string);
    if (maxLength > 0 && this.#inFlight + this.#waitingSize + size > maxLength) {
      this.emit('drop', data);
    } else {
      this.#waiting.push(data as string);
      this.#waitingSize += size;
      if (this.#waitingSize >= minLength) this.#drain();
    }
    return this.#inFlight + this.#waitingSize <= maxWrite;
  }

  flush(callback: unknown = () => {}): void {
    const done = check.func('cb', callback) as Outcome;
    if (this.#state === 'destroyed') nextTick(done, destroyedError());
    else this.#inTurn(this.#writeDurably(), (error) => nextTick(done, error));
  }

  flushSync(): void {
    this.#refuseIfDestroyed();
    if (this.#fd < 0) throw errors.ERR_INVALID_STATE('Invalid file descriptor');
    runNow(this.#writeDurably());
  }

  reopen(file: unknown = this.#file): void {
    this.#refuseIfDestroyed();
    if (this.#state === 'ending') return;
    if (file === null) {
      throw errors.ERR_OPERATION_FAILED('Unable to reopen a file descriptor, you must pass a file');
    }
    this.#file = file;
    this.#inTurn(this.#open(file), (error) => {
      if (error && this.#settings.sync) throw error;
      nextTick(() => (error ? this.emit('error', error) : this.emit('ready')));
    });
  }

  end(): void {
    this.#refuseIfDestroyed();
    if (this.#state === 'ending') return;
    this.#state = 'ending';
    this.#inTurn(this.#writeDurably(), (error) => {
      if (error) this.emit('error', error);
      this.#close(error === null);
    });
  }

  destroy(): void {
    this.#close(false);
  }

  [Symbol.dispose](): void {
    this.destroy();
  }

  #refuseIfDestroyed(): void {
    if (this.#state === 'destroyed') throw destroyedError();
  }

  #call<T>(name: string, ...args: unknown[]): Step<T> {
    const { calls } = this.#settings;
    return new Custom(
      () => calls[`${name}Sync`](...args) as T,
      (done) =>
        calls[name](...args, (error: Error | undefined, value: T) => done(error ?? null, value)),
    );
  }

  #inTurn(plan: Plan<void>, done: Outcome): void {
    const turns = this.#turns;
    const finish: Done<void> = (error) => {
      turns.shift();
      turns[0]?.();
      done(error);
    };
    const start = (): void => {
      if (this.#settings.sync) finish(failureOf(plan));
      else runLater(plan, 'FSREQCALLBACK', finish);
    };
    if (turns.push(start) === 1) start();
  }

  #drain(): void {
    if (this.#drainQueued || this.#waitingSize === 0) return;
    this.#drainQueued = true;
    this.#inTurn(this.#writeWaiting(), (error) => {
      this.#drainQueued = false;
      // A file that failed to open has said so, and what waits is kept for reopen().
      if (this.#fd < 0) return;
      if (error) this.emit('error', error);
      else if (this.#waitingSize > 0 && this.#waitingSize >= this.#settings.minLength)
        this.#drain();
      else nextTick(() => this.emit('drain'));
    });
  }

  *#open(file: unknown): Plan<void> {
    const { append, mkdir, mode } = this.#settings;
    if (mkdir) yield* this.#call('mkdir', dirname(given.textPath(file)), { recursive: true });
    const old = this.#fd;
    this.#fd = yield* this.#call<number>('open', file, append ? 'a' : 'w', mode);
    yield* this.#letGo(old);
  }

  /** Standard output and error stay open. */
  *#letGo(fd: number): Plan<void> {
    if (fd >= 0 && fd !== 1 && fd !== 2) yield* this.#call('close', fd);
  }

  /** Whole pieces, up to maxWrite unless the first is larger. */
  #takeBatch(): Uint8Array {
    let [count, size] = [0, 0];
    for (const piece of this.#waiting) {
      const grown = size + Buffer.byteLength(piece);
      if (count > 0 && grown > this.#settings.maxWrite) break;
      [count, size] = [count + 1, grown];
    }
    this.#waitingSize -= size;
    const pieces = this.#waiting.splice(0, count);
    return Buffer.concat(
      pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)),
    );
  }

  *#writeWaiting(): Plan<void> {
    while (this.#waiting.length > 0 && this.#fd >= 0) {
      let batch = this.#takeBatch();
      try {
        while (batch.length > 0) {
          this.#inFlight = batch.length;
          const count = yield* this.#writeSome(batch);
          batch = batch.subarray(count);
          if (count > 0) this.emit('write', count);
        }
      } finally {
        // What an error left unwritten goes back, for the next attempt.
        this.#inFlight = 0;
        if (batch.length > 0) this.#waiting.unshift(batch);
        this.#waitingSize += batch.length;
      }
      if (this.#settings.fsync) yield* this.#call('fsync', this.#fd);
    }
  }

  *#writeSome(batch: Uint8Array): Plan<number> {
    try {
      return yield* this.#call<number>('write', this.#fd, batch);
    } catch (error) {
      const { code } = error as SystemFailure;
      const isBusy = code === 'EAGAIN' || code === 'EBUSY';
      if (!isBusy || !this.#settings.retry(error as Error, batch.length, this.#waitingSize))
        throw error;
      yield* pause(RETRY_DELAY);
      return 0;
    }
  }

  *#writeDurably(): Plan<void> {
    yield* this.#writeWaiting();
    try {
      if (this.#fd >= 0 && !this.#settings.fsync) yield* this.#call('fsync', this.#fd);
    } catch (error) {
      // A pipe or a terminal has nothing to flush to.
      if ((error as SystemFailure).code !== 'EINVAL') throw error;
    }
  }

  #close(finished: boolean): void {
    if (this.#state === 'destroyed') return;
    this.#state = 'destroyed';
    this.#waiting.length = this.#waitingSize = 0;
    clearInterval(this.#ticker);
    const closing = function* (this: Utf8Stream): Plan<void> {
      yield* this.#letGo(this.#fd);
    };
    this.#inTurn(closing.call(this), (error) =>
      nextTick(() => {
        if (error) this.emit('error', error);
        else if (finished) this.emit('finish');
        this.emit('close');
      }),
    );
  }
}

function failureOf(plan: Plan<void>): Error | null {
  try {
    runNow(plan);
    return null;
  } catch (error) {
    return error as Error;
  }
}

function destroyedError(): Error {
  return errors.ERR_INVALID_STATE('Utf8Stream is destroyed');
}

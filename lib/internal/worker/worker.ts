// worker_threads.Worker, as the parent sees it.
import * as check from 'gyre:internal/check';
import { sortTransfer } from 'gyre:internal/clone/clone';
import { channel } from 'gyre:internal/diagnostics/channel';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy } from 'gyre:internal/lazy';
import { readTransfer, wrapPort } from 'gyre:internal/messaging/port';
import { type NativePort, PortHandle } from 'gyre:internal/messaging/port-handle';
import type { Utilization } from 'gyre:internal/perf/loop';
import { process, thread } from 'gyre:internal/process/object';
import type { Readable } from 'gyre:internal/stream/readable';
import type { Writable } from 'gyre:internal/stream/writable';
import { nextTick } from 'gyre:internal/ticks';
import type { SnapshotOptions } from 'gyre:internal/v8/heap';
import type { CpuOptions, HeapOptions, ProfileHandle } from 'gyre:internal/v8/profiles';
import { revive } from 'gyre:internal/worker/epitaph';
import { WorkerHandle } from 'gyre:internal/worker/handle';
import { openMainLetterbox } from 'gyre:internal/worker/letters';
import * as given from 'gyre:internal/worker/options';
import {
  addressOf,
  type Briefing,
  type Limits,
  type Note,
  self,
} from 'gyre:internal/worker/protocol';
import { Streams } from 'gyre:internal/worker/stdio';
import * as messaging from 'gyre:native/messaging';
import * as native from 'gyre:native/worker';
import { reportLater } from 'gyre:web/event-target';

const heap = lazy(() => import('gyre:internal/v8/heap'));
const profiles = lazy(() => import('gyre:internal/v8/profiles'));

const newWorkers = channel('worker_threads');

interface CpuUsage {
  user: number;
  system: number;
}

function ignore(): void {}

/** Unlike pipe(), it adds no listener for each of many workers. */
function forward(from: Readable, to: 'stdout' | 'stderr'): void {
  from.on('data', (chunk: Uint8Array) => {
    if (process[to].write(chunk, (): unknown => from.resume()) === false) from.pause();
  });
}

export class Worker extends EventEmitter {
  readonly #handle: WorkerHandle;
  readonly #control: PortHandle;
  readonly #public: PortHandle;
  readonly #streams: Streams;
  readonly #name: string;
  readonly #limits: Limits;
  readonly #hasStdin: boolean;
  readonly #exit = Promise.withResolvers<number>();
  #isOnline = false;
  #errors: unknown[] = [];

  readonly performance = {
    eventLoopUtilization: (later?: Utilization, earlier?: Utilization): Utilization =>
      this.#utilization(later, earlier),
  };

  constructor(filename: unknown, options: given.WorkerOptions = {}) {
    super();
    const execArgv = given.readWords('options.execArgv', options.execArgv);
    const argv = given.readWords('options.argv', options.argv) ?? [];
    const program = given.readProgram(filename, options.eval);
    const env = given.readEnv(options.env);
    this.#name = check.string('options.name', options.name || '').trim();
    this.#limits = given.readLimits(options.resourceLimits);
    this.#hasStdin = Boolean(options.stdin);

    const flags = given.ownFlags(execArgv, env);
    this.#handle = new WorkerHandle(this.#name || 'gyre-worker', this.#limits, flags, (...how) =>
      this.#onExit(...how),
    );
    const [control, theirControl] = messaging.makeChannel();
    const [ours, theirs] = messaging.makeChannel();
    this.#control = this.#connect(control, (note) => this.#hear(note as Note));
    this.#public = this.#connect(ours, (value) => this.#announce('message', value));
    this.#streams = new Streams(this.#control);
    const briefing: Briefing = {
      program,
      argv,
      env,
      name: this.#name,
      limits: this.#limits,
      workerData: options.workerData,
      environmentData: self.environmentData,
      parentPort: wrapPort(theirs),
      hasStdin: this.#hasStdin,
      tracksFiles: options.trackUnmanagedFds ?? true,
    };
    try {
      this.#control.post(
        briefing,
        sortTransfer([briefing.parentPort, ...(options.transferList ?? [])]),
      );
      if (thread.isMain) openMainLetterbox();
      messaging.subscribe(theirControl, addressOf(this.threadId));
      native.start(this.#handle.native, theirControl);
    } catch (error) {
      for (const port of [this.#control, this.#public, briefing.parentPort]) port.close();
      throw error;
    } finally {
      messaging.close(theirControl);
    }

    if (!options.stdout) forward(this.#streams.receiver(1, false).stream, 'stdout');
    if (!options.stderr) forward(this.#streams.receiver(2, false).stream, 'stderr');
    this.#control.start();
    this.#followListeners();
    nextTick(() => process.emit('worker', this));
    if (newWorkers.hasSubscribers) newWorkers.publish({ worker: this });
  }

  #connect(port: NativePort, onMessage: (value: unknown) => void): PortHandle {
    const onMessageError = (error: unknown): void => this.#announce('messageerror', error);
    return new PortHandle(port, { onMessage, onMessageError, onClose: ignore });
  }

  /** Messages wait until someone listens, and a listener keeps the loop alive. */
  #followListeners(): void {
    this.on('newListener', (event: unknown) => {
      if (event !== 'message' || this.listenerCount(event) > 0) return;
      this.#public.reference(true);
      this.#public.start();
    });
    this.on('removeListener', (event: unknown) => {
      if (event !== 'message' || this.listenerCount(event) > 0) return;
      this.#public.reference(false);
      this.#public.stop();
    });
  }

  /** What a listener throws must not cost the messages that follow. */
  #announce(event: string, value: unknown): void {
    // 'online' was sent first, but on the other channel.
    if (!this.#isOnline) this.#control.deliverOne();
    try {
      this.emit(event, value);
    } catch (error) {
      reportLater(error);
    }
  }

  #hear(note: Note): void {
    if (note.type === 'online') {
      this.#isOnline = true;
      this.emit('online');
    } else if (note.type === 'error') {
      this.#errors.push(revive(note.epitaph));
    } else if (note.type === 'data') {
      this.#streams.receiver(note.fd, true).take(note.chunk);
    } else if (note.type === 'read') {
      this.#streams.sender(0).grant(note.size);
    }
  }

  /** All that the worker sent comes first, then its error, then 'exit'. */
  #onExit(status: number, failure: Error | undefined): void {
    this.#control.deliverRest();
    this.#public.deliverRest();
    for (const fd of [1, 2]) this.#streams.receiver(fd, false);
    this.#streams.finish();
    this.#control.close();
    this.#public.close();
    this.removeAllListeners('message');
    this.#exit.resolve(status);
    try {
      for (const error of failure ? [failure] : this.#errors) this.emit('error', error);
    } finally {
      this.emit('exit', status);
    }
  }

  postMessage(value: unknown, transfer: unknown = undefined): void {
    if (this.#handle.running) this.#public.post(value, readTransfer(transfer));
  }

  terminate(): Promise<number | undefined> {
    if (!this.#handle.running) return Promise.resolve(undefined);
    this.#handle.reference(true);
    native.terminate(this.#handle.native);
    return this.#exit.promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    this.#handle.reference(true);
    this.#public.reference(true);
  }

  unref(): void {
    this.#handle.reference(false);
    this.#public.reference(false);
  }

  get threadId(): number {
    return this.#handle.running ? native.threadId(this.#handle.native) : -1;
  }

  get threadName(): string | null {
    return this.#handle.running ? this.#name : null;
  }

  get resourceLimits(): Limits {
    return this.#handle.running ? { ...this.#limits } : {};
  }

  get stdin(): Writable | null {
    return this.#hasStdin ? this.#streams.sender(0).stream : null;
  }

  get stdout(): Readable {
    return this.#streams.receiver(1, true).stream;
  }

  get stderr(): Readable {
    return this.#streams.receiver(2, true).stream;
  }

  #utilization(later?: Utilization, earlier?: Utilization): Utilization {
    const [slept, lived] = native.activity(this.#handle.native);
    if (!this.#isOnline || lived === 0) return { idle: 0, active: 0, utilization: 0 };
    const present = { idle: slept, active: lived - slept };
    const [to, from] = later && earlier ? [later, earlier] : [present, later];
    const idle = to.idle - (from?.idle ?? 0);
    const active = to.active - (from?.active ?? 0);
    return { idle, active, utilization: active / (idle + active) };
  }

  cpuUsage(previous?: CpuUsage): Promise<CpuUsage> {
    if (previous) {
      check.object('prev', previous);
      check.number('prev.user', previous.user, { min: 0 });
      check.number('prev.system', previous.system, { min: 0 });
    }
    const before = previous || { user: 0, system: 0 };
    const answer: Promise<[number, number]> = this.#handle.ask(native.askCpuUsage);
    return answer.then(([user, system]) => ({
      user: user - before.user,
      system: system - before.system,
    }));
  }

  async getHeapStatistics(): Promise<Record<string, number>> {
    const figures: [string, number][] = await this.#handle.ask(native.askHeapStatistics);
    return Object.fromEntries(figures);
  }

  getHeapSnapshot(options?: SnapshotOptions): Promise<Readable> {
    const how = heap().readSnapshotOptions(options);
    const answer: Promise<ArrayBuffer[]> = this.#handle.ask(native.askHeapSnapshot, ...how);
    return answer.then(heap().streamOf);
  }

  async startCpuProfile(options?: CpuOptions): Promise<ProfileHandle<Promise<string>>> {
    const how = profiles().readCpuOptions(options);
    const id: number = await this.#handle.ask(native.askStartCpuProfile, ...how);
    return new (profiles().ProfileHandle)(() => this.#handle.ask(native.askStopCpuProfile, id));
  }

  async startHeapProfile(options?: HeapOptions): Promise<ProfileHandle<Promise<string>>> {
    await this.#handle.ask(native.askStartHeapProfile, ...profiles().readHeapOptions(options));
    return new (profiles().ProfileHandle)(() => this.#handle.ask(native.askStopHeapProfile));
  }
}

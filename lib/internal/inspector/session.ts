// inspector.Session. V8's inspector is not in its public API, so the domains that monitoring tools
// use, Profiler and HeapProfiler, are served from V8's profilers.

import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { defineErrors, errors, notBuilt } from 'gyre:internal/errors';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { readCpuOptions, readHeapOptions } from 'gyre:internal/v8/profiles';
import * as native from 'gyre:native/v8';

const failures = defineErrors({
  ERR_INSPECTOR_ALREADY_CONNECTED: [Error, 'The inspector session is already connected'],
  ERR_INSPECTOR_COMMAND: [Error, (reason: string) => `Inspector error -32000: ${reason}`],
  ERR_INSPECTOR_NOT_CONNECTED: [Error, 'Session is not connected'],
});

interface Parameters {
  interval?: number;
  samplingInterval?: number;
  captureNumericValue?: boolean;
  exposeInternals?: boolean;
  includeObjectsCollectedByMajorGC?: boolean;
  includeObjectsCollectedByMinorGC?: boolean;
}

type Reply = (error: unknown, result?: object) => void;
type Notify = (method: string, params: object) => void;

/** What one connection has started. */
class Profilers {
  #intervalUs = 1000;
  #cpuProfile: number | undefined;
  #samplesHeap = false;

  perform(method: string, parameters: Parameters, notify: Notify): object {
    switch (method) {
      case 'Profiler.enable':
      case 'HeapProfiler.enable':
        return {};
      case 'Profiler.setSamplingInterval':
        this.#intervalUs = check.integer('interval', parameters.interval, check.DESCRIPTORS);
        return {};
      case 'Profiler.start':
        this.#cpuProfile ??= native.startCpuProfile(
          ...readCpuOptions({ sampleInterval: this.#intervalUs / 1000 }),
        );
        return {};
      case 'Profiler.stop':
        return profileFrom(this.#stopCpu(), 'No recording profiles found');
      case 'Profiler.disable':
        this.#stopCpu();
        return {};
      case 'HeapProfiler.startSampling':
        this.#startHeap(parameters);
        return {};
      case 'HeapProfiler.stopSampling':
        return profileFrom(this.#stopHeap(), 'V8 sampling heap profiler was not started.');
      case 'HeapProfiler.disable':
        this.#stopHeap();
        return {};
      case 'HeapProfiler.takeHeapSnapshot':
        return takeHeapSnapshot(parameters, notify);
      default:
        throw errors.ERR_GYRE_NOT_BUILT(`the inspector's ${method}`);
    }
  }

  stop(): void {
    this.#stopCpu();
    this.#stopHeap();
  }

  #stopCpu(): string | undefined {
    const id = this.#cpuProfile;
    this.#cpuProfile = undefined;
    return id === undefined ? undefined : native.stopCpuProfile(id);
  }

  #startHeap(parameters: Parameters): void {
    if (this.#samplesHeap) return;
    const sampleInterval = parameters.samplingInterval ?? 32 * 1024;
    native.startHeapProfile(...readHeapOptions({ ...parameters, sampleInterval, stackDepth: 128 }));
    this.#samplesHeap = true;
  }

  #stopHeap(): string | undefined {
    if (!this.#samplesHeap) return undefined;
    this.#samplesHeap = false;
    return native.stopHeapProfile();
  }
}

function profileFrom(json: string | undefined, whyNone: string): object {
  if (json === undefined) throw failures.ERR_INSPECTOR_COMMAND(whyNone);
  return { profile: JSON.parse(json) };
}

function takeHeapSnapshot(parameters: Parameters, notify: Notify): object {
  const { exposeInternals, captureNumericValue } = parameters;
  for (const piece of native.snapshotPieces(!!exposeInternals, !!captureNumericValue)) {
    notify('HeapProfiler.addHeapSnapshotChunk', { chunk: Buffer.from(piece).toString() });
  }
  return {};
}

export class Session extends EventEmitter {
  #profilers: Profilers | undefined;

  connect(): void {
    if (this.#profilers !== undefined) throw failures.ERR_INSPECTOR_ALREADY_CONNECTED();
    this.#profilers = new Profilers();
  }

  connectToMainThread(): void {
    notBuilt('inspector.Session.connectToMainThread')();
  }

  disconnect(): void {
    this.#profilers?.stop();
    this.#profilers = undefined;
  }

  post(method: string, given?: Parameters | Reply | null, callback?: Reply): unknown {
    check.string('method', method);
    const [parameters, reply] = typeof given === 'function' ? [{}, given] : [given ?? {}, callback];
    check.object('params', parameters);
    if (reply !== undefined) check.func('callback', reply);
    if (this.#profilers === undefined) throw failures.ERR_INSPECTOR_NOT_CONNECTED();

    let result: object;
    try {
      result = this.#profilers.perform(method, parameters, (method, params) => {
        this.emit(method, { method, params });
        this.emit('inspectorNotification', { method, params });
      });
    } catch (error) {
      return void reply?.(error);
    }
    return void reply?.(null, result);
  }
}

export class PromiseSession extends Session {
  override post(method: string, parameters?: Parameters): Promise<object | undefined> {
    return new Promise((resolve, reject) => {
      super.post(method, parameters, (error, result) => (error ? reject(error) : resolve(result)));
    });
  }
}

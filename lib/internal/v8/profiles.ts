// Profiles of the processor, of allocations and of the garbage collector.
import * as check from 'gyre:internal/check';
import * as native from 'gyre:native/v8';

/** The program's hold on a running profile. A worker's gives a promise. */
export class ProfileHandle<Result> {
  #stop: (() => Result) | undefined;
  #result: Result | undefined;

  constructor(stop: () => Result) {
    this.#stop = stop;
  }

  stop(): Result | undefined {
    const stop = this.#stop;
    this.#stop = undefined;
    if (stop !== undefined) this.#result = stop();
    return this.#result;
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}

export interface CpuOptions {
  /** In milliseconds. */
  sampleInterval?: number;
  maxBufferSize?: number;
}

export function readCpuOptions(options: CpuOptions = {}): [intervalUs: number, samples: number] {
  const { sampleInterval = 0, maxBufferSize = check.UINT32.max } = check.object('options', options);
  check.number('options.sampleInterval', sampleInterval, { min: 0, max: check.INT32.max / 1000 });
  check.integer('options.maxBufferSize', maxBufferSize, { min: 1, max: check.UINT32.max });
  return [Math.round(sampleInterval * 1000), maxBufferSize];
}

/** In the order of the bits of V8's SamplingFlags. */
const HEAP_SWITCHES = [
  'forceGC',
  'includeObjectsCollectedByMajorGC',
  'includeObjectsCollectedByMinorGC',
] as const;

export interface HeapOptions extends Partial<Record<(typeof HEAP_SWITCHES)[number], boolean>> {
  /** In bytes. */
  sampleInterval?: number;
  stackDepth?: number;
}

export function readHeapOptions(options: HeapOptions = {}): [number, number, number] {
  const { sampleInterval = 512 * 1024, stackDepth = 16 } = check.object('options', options);
  let flags = 0;
  for (const [bit, name] of HEAP_SWITCHES.entries()) {
    if (check.boolean(`options.${name}`, options[name] ?? false)) flags |= 1 << bit;
  }
  return [
    check.integer('options.sampleInterval', sampleInterval, { min: 1, max: check.UINT32.max }),
    check.integer('options.stackDepth', stackDepth, check.DESCRIPTORS),
    flags,
  ];
}

export function startCpuProfile(options?: CpuOptions): ProfileHandle<string> {
  const id = native.startCpuProfile(...readCpuOptions(options));
  return new ProfileHandle(() => native.stopCpuProfile(id));
}

export function startHeapProfile(options?: HeapOptions): ProfileHandle<string> {
  native.startHeapProfile(...readHeapOptions(options));
  return new ProfileHandle(() => native.stopHeapProfile());
}

/** In the order of the bits of V8's GCType. */
const COLLECTIONS = [
  'Scavenge',
  'MinorMarkSweep',
  'MarkSweepCompact',
  'IncrementalMarking',
  'ProcessWeakCallbacks',
];

type Reading = ReturnType<typeof native.finishHeapDiary>[number]['before'];

function camelCased(figures: [string, number][]): Record<string, number> {
  return Object.fromEntries(
    figures.map(([name, size]) => [name.replace(/_(.)/g, (_, first) => first.toUpperCase()), size]),
  );
}

function describe([heap, spaces]: Reading): object {
  return {
    heapStatistics: camelCased(heap),
    heapSpaceStatistics: spaces.map(([spaceName, sizes]) => ({ spaceName, ...camelCased(sizes) })),
  };
}

export class GCProfiler {
  #diary: ReturnType<typeof native.makeHeapDiary> | undefined;
  #startTime = 0;

  start(): void {
    if (this.#diary !== undefined) return;
    this.#startTime = Date.now();
    this.#diary = native.makeHeapDiary(this);
  }

  stop(): object | undefined {
    if (this.#diary === undefined) return undefined;
    const statistics = native.finishHeapDiary(this.#diary).map(({ kind, cost, before, after }) => ({
      gcType: COLLECTIONS[Math.log2(kind)],
      beforeGC: describe(before),
      cost,
      afterGC: describe(after),
    }));
    this.#diary = undefined;
    return { version: 1, startTime: this.#startTime, statistics, endTime: Date.now() };
  }

  [Symbol.dispose](): void {
    this.stop();
  }
}

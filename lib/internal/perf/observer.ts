// PerformanceObserver, which is told of new entries in batches.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { type PerformanceEntry, PerformanceNodeEntry } from 'gyre:internal/perf/entries';
import { sinks } from 'gyre:internal/perf/feed';
import { INTERNAL, requireArgument, requireInternal, showAs } from 'gyre:internal/perf/interface';
import { keptEntries, select } from 'gyre:internal/perf/timeline';
import { Immediate } from 'gyre:internal/timers/immediate';
import * as native from 'gyre:native/perf';
import { host } from 'gyre:web/host';
import { defineInterface } from 'gyre:web/idl';

const exceptions = lazy(() => import('gyre:web/dom-exception'));

const NODE_ENTRY_TYPES: readonly string[] = Object.freeze(
  'dns function gc http http2 mark measure net resource'.split(' '),
);
const entryTypesHere = (): readonly string[] => host.browser?.entryTypes ?? NODE_ENTRY_TYPES;

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(key: symbol, entries: PerformanceEntry[]) {
    requireInternal(key);
    this.#entries = entries;
  }

  getEntries(): PerformanceEntry[] {
    return select(this.#entries);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    requireArgument(arguments.length, 'type');
    return select(this.#entries, undefined, `${type}`);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    requireArgument(arguments.length, 'name');
    return select(this.#entries, `${name}`, type ?? undefined);
  }
}
defineInterface(PerformanceObserverEntryList);
showAs(PerformanceObserverEntryList, (list) => list.getEntries());

interface Interest {
  readonly types: Set<string>;
  waiting: PerformanceEntry[];
  deliver(): void;
}

const interests = new Set<Interest>();
let scheduled = false;

function enqueue(interest: Interest, entry: PerformanceEntry): void {
  interest.waiting.push(entry);
  if (scheduled) return;
  scheduled = true;
  if (host.browser === undefined) new Immediate(deliverAll);
  else host.browser.queueTask('PerformanceObserver', deliverAll);
}

function deliverAll(): void {
  scheduled = false;
  for (const each of [...interests]) if (each.waiting.length > 0) each.deliver();
}

export function announce(entry: PerformanceEntry): void {
  for (const interest of interests)
    if (interest.types.has(entry.entryType)) enqueue(interest, entry);
}

function announceNew(
  type: string,
  name: string,
  start: number,
  duration: number,
  detail: unknown,
): void {
  announce(new PerformanceNodeEntry(INTERNAL, type, name, start, duration, detail));
}

function announceCollections(figures: number[]): void {
  for (let i = 0; i < figures.length; i += 4) {
    const [start, duration, kind, flags] = figures.slice(i, i + 4);
    announceNew('gc', 'gc', start, duration, { kind, flags });
  }
}

/** Sources measure only what someone observes. */
function updateSources(): void {
  const watchedCollections = sinks.has('gc');
  sinks.clear();
  for (const { types } of interests) for (const type of types) sinks.set(type, announceNew);
  if (!sinks.has('gc')) native.unwatchCollections();
  else if (!watchedCollections)
    native.watchCollections({ asyncContext: undefined }, announceCollections);
}

interface ObserveOptions {
  entryTypes?: string[];
  type?: string;
  buffered?: boolean;
}

type Callback = (list: PerformanceObserverEntryList, observer: PerformanceObserver) => unknown;

export class PerformanceObserver {
  readonly #interest: Interest;
  /** An observer takes types one at a time or all at once, and may not change its way. */
  #style: 'single' | 'multiple' | undefined;

  constructor(callback: Callback) {
    check.func('callback', callback);
    const deliver = (): void => {
      const list = new PerformanceObserverEntryList(INTERNAL, this.takeRecords());
      (host.browser?.call ?? Reflect.apply)(callback, this, [list, this]);
    };
    this.#interest = { types: new Set(), waiting: [], deliver };
  }

  static get supportedEntryTypes(): readonly string[] {
    return entryTypesHere();
  }

  observe(options: ObserveOptions = {}): void {
    const { entryTypes, type, buffered } = check.object('options', options);
    if (entryTypes === undefined && type === undefined) {
      throw errors.ERR_MISSING_ARGS('options.entryTypes', 'options.type');
    }
    if (entryTypes !== undefined && type !== undefined) {
      const reason = 'options.entryTypes can not set with options.type together';
      throw errors.ERR_INVALID_ARG_VALUE('options.entryTypes', entryTypes, reason);
    }
    if (entryTypes !== undefined && !Array.isArray(entryTypes)) {
      throw errors.ERR_INVALID_ARG_TYPE('options.entryTypes', 'string[]', entryTypes);
    }
    const style = entryTypes === undefined ? 'single' : 'multiple';
    if ((this.#style ?? style) !== style) {
      const problem = `PerformanceObserver can not change to ${style} observations`;
      throw new (exceptions().DOMException)(problem, 'InvalidModificationError');
    }
    this.#style = style;
    const interest = this.#interest;
    if (entryTypes !== undefined) interest.types.clear();
    for (const wanted of entryTypes ?? [`${type}`]) {
      if (entryTypesHere().includes(wanted)) interest.types.add(wanted);
    }
    if (interest.types.size === 0) {
      this.disconnect();
      return;
    }
    interests.add(interest);
    updateSources();
    if (!buffered || type === undefined) return;
    const earlier = keptEntries().concat(host.browser?.bufferedEntries() ?? []);
    for (const entry of select(earlier, undefined, type)) enqueue(interest, entry);
  }

  disconnect(): void {
    interests.delete(this.#interest);
    this.#interest.types.clear();
    this.#interest.waiting = [];
    this.#style = undefined;
    updateSources();
  }

  takeRecords(): PerformanceEntry[] {
    return this.#interest.waiting.splice(0);
  }
}
defineInterface(PerformanceObserver);

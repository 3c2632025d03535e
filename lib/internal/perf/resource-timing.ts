// PerformanceResourceTiming: a view of the timing info that the Fetch standard gathers.
import { PerformanceEntry } from 'gyre:internal/perf/entries';
import { requireInternal } from 'gyre:internal/perf/interface';
import { defineInterface } from 'gyre:web/idl';

export interface TimingInfo extends Record<string, unknown> {
  startTime: number;
  endTime: number;
  encodedBodySize: number;
  finalConnectionTimingInfo?: Record<string, unknown> | null;
}

export interface Fetched {
  timing: TimingInfo;
  url: string;
  initiatorType: string;
  cacheMode: string;
  body?: { contentType?: string; contentEncoding?: string };
  responseStatus: number;
  deliveryType: string;
}

/** What the standard adds to a body's size in place of the real headers'. */
const HEADER_SIZE = 300;

const fromTiming = (field: string) => (fetched: Fetched) => fetched.timing[field];
const fromConnection = (field: string) => (fetched: Fetched) =>
  fetched.timing.finalConnectionTimingInfo?.[field];

const ATTRIBUTES: Record<string, (fetched: Fetched) => unknown> = {
  initiatorType: (fetched) => fetched.initiatorType,
  nextHopProtocol: fromConnection('ALPNNegotiatedProtocol'),
  workerStart: fromTiming('finalServiceWorkerStartTime'),
  redirectStart: fromTiming('redirectStartTime'),
  redirectEnd: fromTiming('redirectEndTime'),
  fetchStart: fromTiming('postRedirectStartTime'),
  domainLookupStart: fromConnection('domainLookupStartTime'),
  domainLookupEnd: fromConnection('domainLookupEndTime'),
  connectStart: fromConnection('connectionStartTime'),
  connectEnd: fromConnection('connectionEndTime'),
  secureConnectionStart: fromConnection('secureConnectionStartTime'),
  requestStart: fromTiming('finalNetworkRequestStartTime'),
  finalResponseHeadersStart: fromTiming('finalNetworkResponseStartTime'),
  firstInterimResponseStart: ({ timing }) => timing.firstInterimNetworkResponseStartTime ?? 0,
  responseStart: ({ timing }) =>
    timing.firstInterimNetworkResponseStartTime || timing.finalNetworkResponseStartTime,
  responseEnd: fromTiming('endTime'),
  transferSize: ({ cacheMode, timing }) =>
    cacheMode === 'local'
      ? 0
      : HEADER_SIZE + (cacheMode === 'validated' ? 0 : timing.encodedBodySize),
  encodedBodySize: fromTiming('encodedBodySize'),
  decodedBodySize: fromTiming('decodedBodySize'),
  deliveryType: (fetched) => fetched.deliveryType,
  responseStatus: (fetched) => fetched.responseStatus,
  renderBlockingStatus: ({ timing }) => (timing.renderBlocking ? 'blocking' : 'non-blocking'),
  contentType: ({ body }) => body?.contentType ?? '',
  contentEncoding: ({ body }) => body?.contentEncoding ?? '',
};

export class PerformanceResourceTiming extends PerformanceEntry {
  readonly #fetched: Fetched;

  constructor(key: symbol, fetched: Fetched) {
    requireInternal(key);
    const { startTime, endTime } = fetched.timing;
    super(key, 'resource', fetched.url, startTime, endTime - startTime);
    this.#fetched = fetched;
  }

  static {
    for (const [name, read] of Object.entries(ATTRIBUTES)) {
      Object.defineProperty(PerformanceResourceTiming.prototype, name, {
        configurable: true,
        get(this: PerformanceResourceTiming) {
          return read(this.#fetched);
        },
      });
    }
  }

  override toJSON(): object {
    const values = Object.entries(ATTRIBUTES).map(([name, read]) => [name, read(this.#fetched)]);
    return { ...super.toJSON(), ...Object.fromEntries(values) };
  }
}
defineInterface(PerformanceResourceTiming);

// The timeline's room for resource entries, and the event that tells a program to make more.
import { INTERNAL } from 'gyre:internal/perf/interface';
import { announce } from 'gyre:internal/perf/observer';
import { performance } from 'gyre:internal/perf/performance';
import {
  type Fetched,
  PerformanceResourceTiming,
  type TimingInfo,
} from 'gyre:internal/perf/resource-timing';
import { kept } from 'gyre:internal/perf/timeline';
import { Immediate } from 'gyre:internal/timers/immediate';
import { Event } from 'gyre:web/event';

let capacity = 250;
const overflow: PerformanceResourceTiming[] = [];

export function setCapacity(size: number): void {
  capacity = size;
}

/** Asks for as long as asking helps, and drops the rest. */
function askForRoom(): void {
  for (let before = Infinity; overflow.length > 0 && overflow.length < before; ) {
    before = overflow.length;
    if (kept.resource.length >= capacity)
      performance.dispatchEvent(new Event('resourcetimingbufferfull'));
    kept.resource.push(...overflow.splice(0, Math.max(0, capacity - kept.resource.length)));
  }
  overflow.length = 0;
}

export function markResourceTiming(
  timing: TimingInfo,
  url: string,
  initiatorType: string,
  _global: unknown,
  cacheMode = '',
  body: Fetched['body'] = undefined,
  responseStatus = 0,
  deliveryType = '',
): PerformanceResourceTiming {
  const fetched = { timing, url, initiatorType, cacheMode, body, responseStatus, deliveryType };
  const entry = new PerformanceResourceTiming(INTERNAL, fetched);
  announce(entry);
  if (overflow.length === 0 && kept.resource.length < capacity) kept.resource.push(entry);
  else if (overflow.push(entry) === 1) new Immediate(askForRoom);
  return entry;
}

// Names the task or the promise chain that a late frame or input event was waiting behind.
import { type Call, watchers } from 'gyre:browser/watchers';
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import { observe } from 'gyre:internal/context';
import { frameText, nounOf, ownFrame } from 'gyre:internal/doctor/names';
import { originalFrame } from 'gyre:internal/doctor/original';
import { frameOfSite } from 'gyre:internal/doctor/origins';
import type { Frame } from 'gyre:internal/doctor/records';
import { flagValue, launch } from 'gyre:internal/options';
import { currentStack } from 'gyre:internal/sim/stack';
import * as native from 'gyre:native/doctor';

export interface Culprit {
  kind: 'task' | 'microtask';
  description: string;
  stack: Frame[];
}

/** A call that took time, with the line whose microtasks took most of it, if they did. */
interface Suspect {
  call: Call;
  chain: CallSite[] | undefined;
}

const REMEMBERED = 1000;
/** In ms. */
const SHORTEST_SUSPECT = 0.5;

// A stack takes microseconds, so of a call's jobs only the first few get one, then one now and then.
const FIRST_STACKS = 4;
const STACK_INTERVAL = 1;

const suspects: Suspect[] = [];
const stacks = new WeakMap<object, CallSite[]>();
const sampling = { left: FIRST_STACKS, last: 0 };
/** The microtasks of the running call whose stacks are known, each with when it began. */
let jobs: [start: number, stack: CallSite[]][] = [];

function noteJob(job: object): void {
  const time = native.glance();
  if (sampling.left-- <= 0 && time - sampling.last < STACK_INTERVAL) return;
  sampling.last = time;
  const { callers } = currentStack();
  if (callers.length > 0) stacks.set(job, callers);
}

function beginJob(job: object): void {
  const stack = stacks.get(job);
  if (stack === undefined || jobs.length === REMEMBERED) return;
  jobs.push([native.glance(), stack]);
}

/** The item of the group that weighs most. */
function heaviest<T>(
  items: T[],
  keyOf: (item: T) => unknown,
  weigh: (item: T) => number,
): T | undefined {
  const groups = [...Map.groupBy(items, keyOf).values()];
  const weights = groups.map((group) => group.reduce((sum, item) => sum + weigh(item), 0));
  return groups[weights.indexOf(Math.max(...weights))]?.[0];
}

const placeOf = ([site]: CallSite[]): string => `${site?.getFileName()}:${site?.getLineNumber()}`;

function remember(call: Call): void {
  const own = jobs;
  jobs = [];
  sampling.left = FIRST_STACKS;
  if (call.end - call.start < SHORTEST_SUSPECT) return;
  const spans = own.map(([start, stack], i) => ({
    stack,
    ms: (own[i + 1]?.[0] ?? call.end) - start,
  }));
  const longest = heaviest(
    spans,
    ({ stack }) => placeOf(stack),
    ({ ms }) => ms,
  );
  const byChain = call.end - call.returned > call.returned - call.start;
  const chain = byChain ? (longest?.stack ?? []) : undefined;
  if (suspects.push({ call, chain }) > REMEMBERED) suspects.shift();
}

function describe({ call, chain }: Suspect): Culprit {
  const { type } = call.work;
  const script = flagValue('--eval') === undefined ? launch().arguments[0] : '[eval]';
  const whole = { function: '', file: script, line: 0, column: 0 };
  const callback = type === 'Script' ? whole : native.frameOf(call.callback);
  const own = callback === undefined ? [] : [originalFrame(callback)];
  const stack = chain?.length ? chain.map(frameOfSite) : own;
  const frame = ownFrame(stack);
  const task = `the ${nounOf(type)}`;
  const what =
    chain === undefined ? task : chain.length > 0 ? 'a promise chain' : `microtasks after ${task}`;
  const description = frame === undefined ? what : `${what} at ${frameText(frame)}`;
  return { kind: chain === undefined ? 'task' : 'microtask', description, stack };
}

/** Undefined if the program was not running for most of that time, as on a busy machine. */
export function blame(due: number, start: number): Culprit | undefined {
  const since = suspects.slice(suspects.findLastIndex(({ call }) => call.end <= due) + 1);
  const overlap = ({ call }: Suspect): number => call.end - Math.max(call.start, due);
  if (since.reduce((sum, suspect) => sum + overlap(suspect), 0) < (start - due) / 2)
    return undefined;
  const keyOf = ({ call, chain }: Suspect): unknown =>
    chain ? placeOf(chain) : native.identify(call.callback);
  const worst = heaviest(since, keyOf, overlap);
  return worst && describe(worst);
}

export function startBlaming(): void {
  watchers.push({ called: remember });
  promiseHooks.createHook({
    init(promise, parent) {
      if (parent !== undefined) noteJob(promise);
    },
    before: beginJob,
  });
  observe({
    created(resource, type) {
      if (type === 'Microtask') noteJob(resource);
    },
    before: beginJob,
  });
}

// The callbacks and the output in `gyre explain`. src/native/doctor/timeline.cpp does the rest.
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { AnyFunction } from 'gyre:internal/check';
import { observe, type Resource } from 'gyre:internal/context';
import { fileText, frameText, nounOf, ownFrame, placeText } from 'gyre:internal/doctor/names';
import { frameOfSite, type Origin, originNow, origins } from 'gyre:internal/doctor/origins';
import { DRAINING, pulse } from 'gyre:internal/doctor/pulse';
import { flagValue, hasFlag, launch } from 'gyre:internal/options';
import { milestones } from 'gyre:internal/process/life';
import { thread } from 'gyre:internal/process/object';
import { divertOutput } from 'gyre:internal/process/stdio';
import { callSites } from 'gyre:internal/stack-trace';
import * as native from 'gyre:native/doctor';

/** These are opened once, and call back whenever something happens to them. */
const LASTING =
  /^(TCP|PIPE|TTY|TLS|UDP|PROCESS|SIGNAL|FSEVENT)(SERVER)?WRAP$|^(MESSAGEPORT|WORKER)$/;

const types = new WeakMap<Resource, string>();
const reactions = new WeakMap<Promise<unknown>, { site: CallSite; isAwait: boolean }>();
const places = new WeakMap<Origin, string>();

const now = {
  depth: 0,
  origin: undefined as Origin | undefined,
  /** The runtime's own ticks and microtasks get a line only if they turn out to do something. */
  withheld: undefined as string | undefined,
};

function placeOf(origin: Origin | undefined): string {
  if (origin === undefined) return '';
  return places.getOrInsertComputed(origin, () => {
    const frame = ownFrame(origin.callers.map(frameOfSite));
    return frame === undefined ? '' : placeText(frame);
  });
}

function showWithheld(): void {
  if (now.withheld !== undefined) native.explainCallback(1, now.withheld);
  now.withheld = undefined;
}

function show(depth: number, text: string): void {
  now.withheld = undefined;
  native.explainCallback(depth, text);
}

function created(resource: Resource, type: string): void {
  const origin = originNow(now.origin);
  types.set(resource, type);
  origins.set(resource, origin);
  if (type !== 'TickObject' && type !== 'Microtask') native.explainPlace(placeOf(origin));
}

function before(resource: Resource, callback: AnyFunction): void {
  const type = types.get(resource) ?? 'callback';
  const origin = origins.get(resource);
  const isNested = now.depth++ > 0 || pulse[DRAINING] === 1;
  const own = typeof callback === 'function' ? native.frameOf(callback) : undefined;
  const place = placeOf(origin);
  now.origin = origin;
  native.explainPlace(place);
  if (isNested && own === undefined) {
    now.withheld = `${nounOf(type)} of the runtime's${place && `, for ${place}`}`;
    return;
  }
  const isJob = Object.hasOwn(resource, 'settle') && origin?.call !== undefined;
  const isInterval = type === 'Timeout' && Reflect.get(resource, '_repeat');
  const noun = isJob ? `result of ${origin.call}` : isInterval ? 'interval' : nounOf(type);
  const what = LASTING.test(type) ? `event on the ${noun}` : noun;
  const verb = LASTING.test(type) ? 'opened' : 'scheduled';
  const name = own?.function ? ` ${own.function}` : '';
  show(isNested ? 1 : 0, `${what}${name}${place && `, ${verb} at ${place}`}`);
}

/** An await has the program's frame on top, and then() one of its own above that. */
function onPromise(promise: Promise<unknown>, parent?: Promise<unknown>): void {
  if (parent === undefined) return;
  const sites = callSites(3, onPromise);
  const site = sites.find((each) => each.getFileName());
  if (site === undefined || site.getFileName()?.startsWith('node:')) return;
  reactions.set(promise, { site, isAwait: site === sites[0] });
}

function beforeReaction(promise: Promise<unknown>): void {
  const reaction = reactions.get(promise);
  if (reaction === undefined) {
    now.withheld = "microtask of the runtime's";
    return;
  }
  // A promise that is resolved with another has a second job, which calls none of the program.
  reactions.delete(promise);
  const frame = frameOfSite(reaction.site);
  const text = reaction.isAwait
    ? `resumes the await in ${frameText(frame)}`
    : `runs the promise callback from ${placeText(frame)}`;
  show(1, `microtask ${text}`);
}

export function startExplaining(): void {
  observe({
    created,
    before,
    after() {
      now.depth = Math.max(0, now.depth - 1);
    },
    threw() {
      now.depth = 0;
    },
  });
  promiseHooks.createHook({ init: onPromise, before: beforeReaction });
  if (!thread.isMain) return;
  // A worker's output comes through here too.
  divertOutput((fd, data) => {
    showWithheld();
    native.explainOutput(fd, typeof data === 'string' ? data : Buffer.from(data).toString());
  });
  if (flagValue('--host') === 'browser') return;
  show(0, hasFlag('--eval') ? 'main script' : `main script ${fileText(launch().arguments[0])}`);
}

export function explainEnd(): void {
  if (milestones.loopEnded >= 0) show(0, 'nothing is left that holds the loop');
}

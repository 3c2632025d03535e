// The callbacks of a trace. Its phases, sleeps and jobs come from libgyre.
import type { AnyFunction } from 'gyre:internal/check';
import { observe, type Resource } from 'gyre:internal/context';
import { nounOf, placeText } from 'gyre:internal/doctor/names';
import { originalFrame } from 'gyre:internal/doctor/original';
import { DRAINING, pulse } from 'gyre:internal/doctor/pulse';
import * as native from 'gyre:native/doctor';

interface Label {
  name: string;
  place: string;
}

/** By identify()'s number, of which 0 stands for the runtime's own functions. */
const labels: (Label | undefined)[] = [{ name: '', place: '' }];

function labelOf(callback: AnyFunction): Label {
  const identity = typeof callback === 'function' ? native.identify(callback) : 0;
  if (labels[identity] === undefined) {
    const found = native.frameOf(callback);
    const frame = found && originalFrame(found);
    labels[identity] = { name: frame?.function ?? '', place: frame ? placeText(frame) : '' };
  }
  return labels[identity];
}

export function startTracing(): void {
  const known = new WeakMap<Resource, { type: string; scheduled: number | undefined }>();
  /** For each callback in progress, whether another span is around it. */
  const nested: boolean[] = [];
  observe({
    created(resource, type) {
      known.set(resource, { type, scheduled: native.glance() });
    },
    before(resource, callback) {
      const isNested = nested.length > 0 || pulse[DRAINING] === 1;
      nested.push(isNested);
      // The span of one from the loop takes in its microtasks, and so ends with the next or the phase.
      if (!isNested) native.endSpan();
      const record = known.get(resource);
      const noun = nounOf(record?.type ?? 'callback');
      const { name, place } = labelOf(callback);
      native.beginSpan(name || noun, noun, place, record?.scheduled);
      if (record !== undefined) record.scheduled = undefined;
    },
    after() {
      if (nested.pop()) native.endSpan();
    },
    threw() {
      for (const isNested of nested.splice(0)) if (isNested) native.endSpan();
    },
  });
}

// Frames and input, in the doctor's report, in `gyre explain` and in traces.
import { blame, type Culprit, startBlaming } from 'gyre:browser/blame';
import { frameInterval } from 'gyre:browser/frames';
import { type Frame, type Input, watchers } from 'gyre:browser/watchers';
import { addSection, mark } from 'gyre:internal/doctor/host';
import type { Section } from 'gyre:internal/doctor/records';
import { process } from 'gyre:internal/process/process';
import { counted } from 'gyre:internal/util/text';
import { durationText } from 'gyre:native/doctor';

const MOST_CULPRITS = 100;
const MOST_LISTED = 10;
const NOBODY: Culprit = { kind: 'task', description: 'no task (the machine was busy)', stack: [] };

/** What one culprit has held back: `count` frames or events. */
interface Charge extends Culprit {
  count: number;
  worstMs: number;
}

class Charges {
  readonly #all = new Map<string, Charge>();

  add(culprit: Culprit, count: number, ms: number): void {
    if (this.#all.size === MOST_CULPRITS && !this.#all.has(culprit.description)) {
      this.#all.delete((this.worstFirst().pop() as Charge).description);
    }
    const charge = this.#all.getOrInsert(culprit.description, { ...culprit, count: 0, worstMs: 0 });
    charge.count += count;
    charge.worstMs = Math.max(charge.worstMs, ms);
  }

  worstFirst(): Charge[] {
    return [...this.#all.values()].sort((a, b) => b.count - a.count || b.worstMs - a.worstMs);
  }
}

const frames = { rendered: 0, dropped: 0, charges: new Charges() };
const input = { delays: [] as number[], charges: new Charges() };

function frameBegan({ due, start, dropped }: Frame): void {
  frames.rendered++;
  frames.dropped += dropped;
  if (dropped === 0) {
    mark('frame', 'a frame begins');
    return;
  }
  const culprit = blame(due, start) ?? NOBODY;
  frames.charges.add(culprit, dropped, start - due);
  const late = `a frame begins ${durationText(start - due)} late`;
  mark('dropped frames', `${late}: ${dropped} dropped behind ${culprit.description}`);
}

/** An event that waits less than a frame is not felt. */
function inputBegan({ type, due, start }: Input): void {
  const delay = start - due;
  input.delays.push(delay);
  const culprit = delay >= frameInterval() ? (blame(due, start) ?? NOBODY) : undefined;
  if (culprit !== undefined) input.charges.add(culprit, 1, delay);
  const behind = culprit === undefined ? '' : ` behind ${culprit.description}`;
  mark('input delay', `the ${type} event has waited ${durationText(delay)}${behind}`);
}

function section(
  key: string,
  summary: string,
  figures: object,
  charges: Charges,
  heading: string,
): Section {
  const heldBackBy = charges.worstFirst();
  const rows = heldBackBy
    .slice(0, MOST_LISTED)
    .map(({ description, count, worstMs }) => [description, `${count}`, durationText(worstMs)]);
  return {
    key,
    title: summary,
    data: { ...figures, heldBackBy },
    rows: [
      ['held back by', heading, 'longest wait'],
      ...(rows.length > 0 ? rows : [['nothing', '0', '']]),
    ],
    verdict: rows.length > 0 ? `${summary}: the chief cause is ${rows[0][0]}.` : undefined,
  };
}

/** Only the ticks at which the program wanted a frame count. */
function frameSection(): Section {
  const { rendered, dropped } = frames;
  const perSecond =
    rendered === 0 ? 0 : (1000 * rendered) / ((rendered + dropped) * frameInterval());
  const summary = `${counted(rendered, 'frame')} at ${perSecond.toFixed(1)} a second, and ${dropped} dropped`;
  return section('frames', summary, { rendered, dropped, perSecond }, frames.charges, 'dropped');
}

function inputSection(): Section {
  const delays = Float64Array.from(input.delays).sort();
  const [medianMs, worstMs] = [delays[(delays.length - 1) >> 1] ?? 0, delays.at(-1) ?? 0];
  const waits = `a median delay of ${durationText(medianMs)} and a worst of ${durationText(worstMs)}`;
  const figures = { events: delays.length, medianMs, worstMs };
  return section(
    'input',
    `${counted(delays.length, 'input event')}, with ${waits}`,
    figures,
    input.charges,
    'events',
  );
}

export function startDiagnosis(hasInput: boolean): void {
  startBlaming();
  watchers.push({ frameBegan, inputBegan });
  const makers = hasInput ? [frameSection, inputSection] : [frameSection];
  for (const make of makers) addSection(make);
  process.on('exit', () => {
    for (const { key, title } of makers.map((make) => make())) mark(`${key} in all`, title);
  });
}

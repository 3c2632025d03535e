// What a host can add to the doctor's report, the timeline and the trace.
import type { Resource } from 'gyre:internal/context';
import type { Section } from 'gyre:internal/doctor/records';
import * as native from 'gyre:native/doctor';

/** Set before any of the program runs. */
export const duties = { diagnoses: false, explains: false, traces: false };

/** Set before a tick that will open a handle, so that the doctor notes who asked for it. */
export const coming = { isHolder: false };

export const sections: (() => Section)[] = [];

/** Each lists work that holds the loop open, with its type. */
export const holderSources: (() => [string, Resource][])[] = [];

/** `make` is called when the run ends, unless JavaScript is stuck then. */
export function addSection(make: () => Section): void {
  sections.push(make);
}

/** A line of the timeline and a moment in the trace. Lines that read alike are folded. */
export function mark(name: string, text = name): void {
  if (duties.explains) native.explainCallback(0, text);
  if (!duties.traces) return;
  native.beginSpan(name, 'mark', text, undefined);
  native.endSpan();
}

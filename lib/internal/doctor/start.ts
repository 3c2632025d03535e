// Starts a thread's watchdog, and whatever else the command line asks to watch it.
import { duties } from 'gyre:internal/doctor/host';
import { nextTimer, pulse } from 'gyre:internal/doctor/pulse';
import { lazy } from 'gyre:internal/lazy';
import * as native from 'gyre:native/doctor';

const explain = lazy(() => import('gyre:internal/doctor/explain'));
const holders = lazy(() => import('gyre:internal/doctor/holders'));
const publicLoop = lazy(() => import('gyre:internal/doctor/loop'));
const statement = lazy(() => import('gyre:internal/doctor/statement'));
const trace = lazy(() => import('gyre:internal/doctor/trace'));

/** As Watch::start() returns them. */
const DUTIES = { diagnoses: 1, explains: 2, traces: 4 };

function attend(what: string): void {
  if (what === 'signal') holders().answerSignal();
  else if (what === 'stalls') publicLoop().deliverStalls();
  else if (duties.diagnoses) statement().giveStatement();
  else explain().explainEnd();
}

export function startWatching(): void {
  const wanted = native.start(pulse, nextTimer, attend);
  if (wanted === 0) return;
  duties.diagnoses = (wanted & DUTIES.diagnoses) !== 0;
  duties.explains = (wanted & DUTIES.explains) !== 0;
  duties.traces = (wanted & DUTIES.traces) !== 0;
  if (duties.traces) trace().startTracing();
  if (duties.diagnoses) statement().startGathering();
  if (duties.explains) explain().startExplaining();
}

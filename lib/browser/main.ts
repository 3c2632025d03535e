// `gyre --host browser`: sets up the window, and runs the program as its first task.
import { call } from 'gyre:browser/callbacks';
import { startFrameClock } from 'gyre:browser/frames';
import { installGlobals } from 'gyre:browser/globals';
import type { InputLine } from 'gyre:browser/input';
import { startLoop, Task } from 'gyre:browser/loop';
import { prepareModules } from 'gyre:browser/modules';
import { prepareProgram } from 'gyre:browser/program';
import { duties } from 'gyre:internal/doctor/host';
import { lazy } from 'gyre:internal/lazy';
import { flagValue, hasFlag } from 'gyre:internal/options';
import { reallyExit } from 'gyre:internal/process/exit';
import { printError } from 'gyre:internal/process/stdio';

const comparison = lazy(() => import('gyre:compare/in-browser'));
const diagnosis = lazy(() => import('gyre:browser/diagnosis'));
const input = lazy(() => import('gyre:browser/input'));

const BAD_USAGE = 9;
const FPS = { usual: 60, min: 1, max: 1000 };

function readFps(): number {
  const given = flagValue('--fps');
  const fps = Number(given ?? FPS.usual);
  if (fps >= FPS.min && fps <= FPS.max) return fps;
  throw new Error(
    `invalid value for --fps: '${given}' is not a number from ${FPS.min} to ${FPS.max}`,
  );
}

/** Ends the process if they are at fault. */
export function readSettings(): { fps: number; events: InputLine[] } {
  try {
    const path = flagValue('--input');
    return { fps: readFps(), events: path === undefined ? [] : input().readInput(path) };
  } catch (error) {
    printError(`gyre: ${(error as Error).message}\n`);
    return reallyExit(BAD_USAGE) as never;
  }
}

export function runInBrowser(): void {
  const { fps, events } = readSettings();
  installGlobals();
  prepareModules();
  if (hasFlag('--timeline')) comparison().recordBrowser();
  if (Object.values(duties).includes(true)) diagnosis().startDiagnosis(events.length > 0);
  // Loading comes first, as a page's does, and takes none of the first frame's time.
  const scripts = prepareProgram();
  function steps(task: Task): void {
    startFrameClock(fps);
    if (events.length > 0) input().playInput(events);
    for (const script of scripts) call(task, script, undefined, []);
    task.finish();
  }
  startLoop(new Task('Script', steps).announce());
}

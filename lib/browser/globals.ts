// Turns the Node host's global object, which the snapshot holds, into a window.
import { NODE_GLOBALS, nameOwner } from 'gyre:browser/absent';
import { call, callListener } from 'gyre:browser/callbacks';
import { cancelAnimationFrame, requestAnimationFrame } from 'gyre:browser/frames';
import { currentTask, queueTask, Task, Waiting } from 'gyre:browser/loop';
import { clearInterval, clearTimeout, setInterval, setTimeout } from 'gyre:browser/timers';
import { watchers } from 'gyre:browser/watchers';
import { becomeWindow, Window, window } from 'gyre:browser/window';
import { expose } from 'gyre:internal/globals';
import { lazy } from 'gyre:internal/lazy';
import { versions } from 'gyre:internal/process/identity';
import { setRejectionPolicy } from 'gyre:internal/rejections';
import { prepareStackTrace } from 'gyre:internal/stack-trace';
import { setUncaughtPolicy } from 'gyre:internal/uncaught';
import { now } from 'gyre:native/timers';
import { type HostTimer, host } from 'gyre:web/host';

const errors = lazy(() => import('gyre:browser/errors'));
const longTasks = lazy(() => import('gyre:browser/long-tasks'));
const messages = lazy(() => import('gyre:browser/messages'));

const LONG_TASK = 50;

function startTimer(steps: () => void, delay: number): HostTimer {
  const task = new Task('Timeout', () => {
    steps();
    task.finish();
  });
  task.announce().queueAt(now() + delay, Waiting.unheld);
  return { close: () => task.finish(), setHeld: (held) => task.setHeld(held) };
}

function setPolicies(): void {
  host.browser = {
    callListener,
    queueTask,
    queueMessages: (port, deliverOne) => messages().queueMessages(port, deliverOne),
    startTimer,
    call: (callback, receiver, args) => call(currentTask() as Task, callback, receiver, args),
    entryTypes: Object.freeze(['longtask', 'mark', 'measure', 'resource']),
    bufferedEntries: () => longTasks().buffered,
    userAgent: `gyre/${versions.gyre}`,
  };
  setUncaughtPolicy((error, _origin, site) => errors().reportException(error, site));
  setRejectionPolicy({
    unhandled: (rejection) => errors().unhandled(rejection),
    handledLate: (rejection) => errors().handledLate(rejection),
  });
  watchers.push({
    taskEnded(start, end) {
      if (end - start >= LONG_TASK) longTasks().recordLongTask(start, end - start);
    },
  });
  Error.prepareStackTrace = (error, frames) => {
    nameOwner(error);
    return prepareStackTrace(error, frames);
  };
}

export function installGlobals(): void {
  setPolicies();
  for (const name of NODE_GLOBALS) Reflect.deleteProperty(window, name);
  becomeWindow();
  Object.assign(window, {
    window,
    self: window,
    setTimeout,
    setInterval,
    clearTimeout,
    clearInterval,
    requestAnimationFrame,
    cancelAnimationFrame,
    reportError: (error: unknown): void => errors().reportException(error),
  });
  expose(() => ({ Window }), ['Window']);
  expose(
    lazy(() => import('gyre:browser/idle')),
    ['IdleDeadline'],
    ['requestIdleCallback', 'cancelIdleCallback'],
  );
  expose(
    lazy(() => import('gyre:browser/scheduler')),
    ['Scheduler'],
    ['scheduler'],
  );
  expose(
    lazy(() => import('gyre:browser/priority')),
    ['TaskController', 'TaskSignal', 'TaskPriorityChangeEvent'],
  );
  expose(
    lazy(() => import('gyre:browser/error-events')),
    ['ErrorEvent', 'PromiseRejectionEvent'],
  );
  expose(messages, [], ['postMessage']);
  expose(longTasks, ['PerformanceLongTaskTiming', 'TaskAttributionTiming']);
}

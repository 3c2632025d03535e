// Records the browser host's timeline.
import { BROWSER_GLOBALS } from 'gyre:browser/absent';
import { currentTask } from 'gyre:browser/loop';
import { Timer } from 'gyre:browser/timers';
import { watchers } from 'gyre:browser/watchers';
import { noteUncaught, record, watchGlobals } from 'gyre:compare/recorder';

export function recordBrowser(): void {
  watchGlobals(BROWSER_GLOBALS);
  watchers.push({ failed: noteUncaught });
  record({
    timerOf: (task) =>
      task instanceof Timer ? { asked: task.asked, delay: task.delay } : undefined,
    // A port's task is made only once the loop has found its mail.
    dueOf: (_resource, type) => (type === 'MESSAGEPORT' ? undefined : currentTask()?.due),
  });
}

// What Node-API's native half asks of the library. src/native/napi/env.hpp lists the same.
import { keepFromOtherThreads } from 'gyre:internal/buffer/pool';
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  enter,
  leave,
  type Resource,
  setContext,
} from 'gyre:internal/context';
import { milestones } from 'gyre:internal/process/life';
import { emitWarning } from 'gyre:internal/process/warning';

class AddonResource implements Resource {
  asyncContext = currentContext();

  constructor(type: string) {
    created(this, type);
  }
}

/** What observers are shown as running. */
function addonCallback(): void {}

export const hooks = {
  makeResource: (type: unknown): Resource => new AddonResource(String(type)),
  endResource: destroyed,
  enterScope(resource: Resource): AsyncContext {
    const outer = currentContext();
    enter(resource, resource.asyncContext, addonCallback);
    return outer;
  },
  leaveScope(resource: Resource, outer: AsyncContext): void {
    leave(resource);
    setContext(outer);
  },
  pinMemory: keepFromOtherThreads,
  warnOfException(): void {
    const text =
      'Uncaught Node-API callback exception detected, and dropped: the add-on was built for a version of Node-API before 10.';
    emitWarning(text, 'DeprecationWarning', 'DEP0168');
  },
  endedByItself: (): boolean => milestones.loopEnded >= 0,
};

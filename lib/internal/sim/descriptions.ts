// Names each resource as the story of a failure will: "the readFile at bank.js:14".
import type { Observer, Resource } from 'gyre:internal/context';
import { note } from 'gyre:internal/sim/logbook';
import { currentStack, fileOf } from 'gyre:internal/sim/stack';
import { identityOf } from 'gyre:internal/sim/steps';
import { setterOfTimer } from 'gyre:internal/sim/timeouts';

/** Any other is named for the function that the program called. */
const NOUNS: Record<string, string | undefined> = {
  Timeout: 'timer',
  Immediate: 'immediate',
  TCPWRAP: 'connection',
  PIPEWRAP: 'pipe',
  TCPSERVERWRAP: 'server',
  PIPESERVERWRAP: 'server',
  UDPWRAP: 'socket',
  GETADDRINFOREQWRAP: 'name lookup',
  PROCESSWRAP: 'child process',
  AnimationFrame: 'frame callback',
  IdleCallback: 'idle callback',
  PostTask: 'task',
};

interface Origin {
  call: string | undefined;
  place: string;
}

function placeOf(frame: CallSite): string {
  return `${fileOf(frame).split('/').at(-1)}:${frame.getLineNumber()}`;
}

/** Work that the runtime or a package goes on with belongs to the line that began it. */
function originNow(inherited: Origin | undefined): Origin | undefined {
  const { runtime, callers } = currentStack();
  const own = callers.find((frame) => !fileOf(frame).includes('/node_modules/'));
  const frame = own ?? (inherited === undefined ? callers.at(0) : undefined);
  if (frame === undefined) return inherited;
  // A frame that merely awaits has called nothing just now.
  const call = frame.isAsync() ? inherited?.call : runtime.at(-1)?.getFunctionName();
  return { call: call?.split('.').at(-1), place: placeOf(frame) };
}

function nameOf(type: string, origin: Origin | undefined): string {
  const noun = NOUNS[type] ?? origin?.call ?? type;
  if (origin === undefined) return `the runtime's ${noun}`;
  const isTimer = type === 'Timeout' || type === 'Immediate';
  return isTimer && ['runtime', 'fetch'].includes(setterOfTimer())
    ? `the runtime's ${noun} for ${origin.place}`
    : `the ${noun} at ${origin.place}`;
}

export function describer(): Observer {
  const origins = new WeakMap<Resource, Origin | undefined>();
  const turns = new Map<string, number>();
  let running: Origin | undefined;
  return {
    created(resource, type) {
      const origin = originNow(running);
      origins.set(resource, origin);
      const identity = identityOf(resource);
      if (identity === undefined) return;
      const name = nameOf(type, origin);
      const turn = (turns.get(name) ?? 0) + 1;
      turns.set(name, turn);
      note('created', identity, turn, name);
    },
    before(resource) {
      if (origins.has(resource)) running = origins.get(resource);
      const identity = identityOf(resource);
      if (identity !== undefined) note('called', identity);
    },
    destroyed(resource) {
      const identity = identityOf(resource);
      if (identity !== undefined) note('destroyed', identity);
    },
  };
}

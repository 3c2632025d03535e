// Runs inside a program that `gyre compare` has started, and writes its timeline.
import { missingName } from 'gyre:browser/absent';
import { Account, findHold, remember, STARVED } from 'gyre:compare/starvation';
import { type Entry, type Job, TIME_IS_UP, type Turn } from 'gyre:compare/timeline';
import { promiseHooks } from 'gyre:internal/async-hooks/promise-hooks';
import { Buffer } from 'gyre:internal/buffer/buffer';
import { observe, type Resource } from 'gyre:internal/context';
import { once } from 'gyre:internal/lazy';
import { toPath } from 'gyre:internal/modules/files';
import { flagValue } from 'gyre:internal/options';
import { reallyExit } from 'gyre:internal/process/exit';
import { process } from 'gyre:internal/process/process';
import { getActiveResourcesInfo } from 'gyre:internal/process/usage';
import { callSites } from 'gyre:internal/stack-trace';
import * as engine from 'gyre:native/engine';
import { now } from 'gyre:native/timers';
import fs from 'gyre:node/fs';

/** What the recorder must ask a host of a callback that is about to run. */
export interface HostView {
  timerOf(resource: Resource, type: string): Turn['timer'];
  /** When it became runnable, if that is known. `since` is when it was made, or last ran. */
  dueOf(resource: Resource, type: string, since: number): number | undefined;
}

interface Origin {
  readonly type: string;
  readonly site: string | undefined;
  readonly parent: string | undefined;
  since: number;
}

const JOBS: Record<string, Job | undefined> = { TickObject: 'tick', Microtask: 'microtask' };
const SEARCHED_FRAMES = 30;

const file = once(() => fs.openSync(flagValue('--timeline') as string, 'a'));
const origins = new WeakMap<Resource, Origin>();
/** The jobs on the stack. */
const running: Job[] = [];
let account: Account;
/** Whether the timeline says that this turn is holding the loop. */
let holding = false;

function write(entry: Entry): void {
  fs.writeSync(file(), `${JSON.stringify(entry)}\n`);
}

export function shortPath(name: string): string {
  const path = name.startsWith('file:') ? toPath(name) : name;
  const folder = `${process.cwd()}/`;
  return path.startsWith(folder) ? path.slice(folder.length) : path;
}

function siteOf(frame: CallSite): string | undefined {
  const name = frame.getFileName();
  if (!name || name.startsWith('node:')) return undefined;
  return `${shortPath(name)}:${frame.getLineNumber()}`;
}

/** The program's innermost line on the stack. */
function programSite(): string | undefined {
  return callSites(SEARCHED_FRAMES).values().map(siteOf).find(Boolean);
}

function beginTurn({ type, site, parent }: Omit<Origin, 'since'>, timer?: Turn['timer']): Turn {
  if (account !== undefined) remember(account);
  if (holding) write({ kind: 'released' });
  holding = false;
  const [iteration, phase] = [engine.loopIteration(), engine.loopPhase()];
  account = new Account({ type, site, parent, timer, iteration, phase }, now());
  return account.turn;
}

/** Outside any job, the one thing that runs unannounced is the Node host's script. */
const currentJob = (): Job => running.at(-1) ?? 'callback';

function enterJob(job: Job): void {
  // The library has settled a promise with no callback of its own, as WebAssembly's compiler does.
  if (running.length === 0 && account.turn.iteration !== engine.loopIteration()) {
    beginTurn({ type: 'Runtime', site: undefined, parent: undefined });
  }
  // The time between two jobs belongs to their chain.
  account.charge(running.length === 0 && account.end > account.start ? job : currentJob(), now());
  running.push(job);
  if (job === 'callback') return;
  account.countJob();
  if (holding || account.chainSite === undefined || account.end - account.start < STARVED) return;
  holding = true;
  write({ kind: 'holding', hold: account.toHold() });
}

function leaveJob(): void {
  account.charge(currentJob(), now());
  running.pop();
}

/** Finding a line is slow, so only a chain that has gone on for a while is asked for one. */
function noteLink(): void {
  if (currentJob() === 'callback' || account.chainSite !== undefined) return;
  if (account.end - account.start >= STARVED / 2) account.chainSite = programSite();
}

function watchCallbacks(view: HostView): void {
  function beginCallback(resource: Resource, origin: Origin): void {
    const turn = beginTurn(origin, view.timerOf(resource, origin.type));
    const due = view.dueOf(resource, origin.type, origin.since);
    const late = account.start - (due ?? origin.since) >= STARVED;
    const hold = late ? findHold(turn, due ?? origin.since, due !== undefined) : undefined;
    if (hold !== undefined) write({ kind: 'starved', hold, victim: turn });
  }
  observe({
    created(resource, type) {
      const site = JOBS[type] ? undefined : programSite();
      if (JOBS[type]) noteLink();
      origins.set(resource, { type, site, parent: account.turn.type, since: now() });
    },
    before(resource) {
      const origin = origins.get(resource);
      const job = JOBS[origin?.type ?? ''] ?? 'callback';
      if (origin !== undefined && job === 'callback' && running.length === 0) {
        beginCallback(resource, origin);
        origin.since = account.start;
      }
      enterJob(job);
    },
    after: leaveJob,
    threw() {
      while (running.length > 0) leaveJob();
    },
  });
  promiseHooks.createHook({ init: noteLink, before: () => enterJob('promise'), after: leaveJob });
}

/** A line is put down to the write that ends it. */
function watchOutput(): void {
  const { stdout } = process;
  const passOn = stdout.write;
  let unfinished = '';
  function writeAndNote(this: unknown, ...args: unknown[]): unknown {
    const [chunk] = args;
    const text = chunk instanceof Uint8Array ? Buffer.from(chunk).toString() : chunk;
    if (typeof text === 'string') {
      const lines = text.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      const cause = { site: programSite(), job: currentJob(), turn: account.turn };
      for (const line of lines) write({ kind: 'line', text: line, ...cause });
    }
    return Reflect.apply(passOn, this, args);
  }
  Reflect.set(stdout, 'write', writeAndNote);
}

const notedApis = new Set<string>();

export function noteApi(name: string, site: string): void {
  if (notedApis.has(name)) return;
  notedApis.add(name);
  write({ kind: 'api', name, site });
}

/** Notes the first line that reads each. */
export function watchGlobals(names: string[]): void {
  for (const name of names) {
    let value: unknown = Reflect.get(globalThis, name);
    function get(): unknown {
      if (notedApis.has(name)) return value;
      const site = callSites(1, get).map(siteOf)[0];
      if (site !== undefined) noteApi(name, site);
      return value;
    }
    function set(given: unknown): void {
      value = given;
    }
    Object.defineProperty(globalThis, name, { get, set, configurable: true });
  }
}

export function noteUncaught(error: unknown): void {
  const text =
    error instanceof Error ? `${error.name}: ${error.message}` : `a thrown ${typeof error}`;
  write({ kind: 'uncaught', text, missing: missingName(error) });
}

export function record(view: HostView): void {
  watchOutput();
  process.on(TIME_IS_UP, () => {
    if (holding) write({ kind: 'released' });
    write({ kind: 'alive', holders: getActiveResourcesInfo(), last: account.turn });
    reallyExit(0);
  });
  beginTurn({ type: 'Script', site: undefined, parent: undefined });
  watchCallbacks(view);
  // Nothing else tells when the Node host's script has returned.
  engine.enqueueMicrotask(() => account.charge('callback', now()));
}

// The table behind `emitter._events`. Packages read it, so its form is fixed: under each name
// stands one function, or an array of two or more.

export type EventName = string | symbol;
/** Any function will do as a listener: emit() cannot know what each expects. */
export type Listener = ((...args: never[]) => unknown) & { listener?: Listener };
/** It only ever grows in place, so an emit() that has noted its length needs no copy. */
export type Several = Listener[] & { warned?: boolean };
export type Entry = Listener | Several | undefined;
export type Table = Record<EventName, Entry>;

/** Inherits no name, yet is not the slow dictionary that Object.create(null) makes. */
class Listeners {}

/** Streams all start with one shape, and keep it as their usual listeners come and go. */
class StreamListeners {
  close: Entry;
  error: Entry;
  prefinish: Entry;
  finish: Entry;
  drain: Entry;
  data: Entry;
  end: Entry;
  readable: Entry;
}

for (const { prototype } of [Listeners, StreamListeners]) {
  Object.setPrototypeOf(prototype, null);
  Reflect.deleteProperty(prototype, 'constructor');
}

const RECURRING = new Set<EventName>([
  ...Object.keys(new StreamListeners()),
  ...['connect', 'pause', 'pipe', 'response', 'resume', 'socket', 'timeout', 'unpipe'],
]);

export function newTable(forStream: boolean): Table {
  return (forStream ? new StreamListeners() : new Listeners()) as Table;
}

/** Other names are deleted, since a program may make up any number of them. */
export function vacate(table: Table, name: EventName): void {
  if (table instanceof StreamListeners && RECURRING.has(name)) (table as Table)[name] = undefined;
  else delete table[name];
}

export function sizeOf(entry: Entry): number {
  if (entry === undefined) return 0;
  return typeof entry === 'function' ? 1 : entry.length;
}

export function toList(entry: Entry): Listener[] {
  if (entry === undefined) return [];
  return typeof entry === 'function' ? [entry] : entry.slice();
}

/** What the program registered, which once() has wrapped. */
export function original(listener: Listener): Listener {
  return listener.listener ?? listener;
}

export function standsFor(registered: Listener, listener: Listener): boolean {
  return registered === listener || registered.listener === listener;
}

function succeed(old: Several, next: Several): Several {
  if (old.warned) next.warned = true;
  return next;
}

export function withListener(entry: Listener | Several, added: Listener, first: boolean): Several {
  if (typeof entry === 'function') return first ? [added, entry] : [entry, added];
  if (first) return succeed(entry, [added, ...entry]);
  entry.push(added);
  return entry;
}

export function withoutIndex(entry: Several, index: number): Listener | Several {
  return entry.length === 2 ? entry[1 - index] : succeed(entry, entry.toSpliced(index, 1));
}

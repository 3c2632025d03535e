// Which HTTP request is being served. Each gets a ticket, which the async context carries through
// callbacks and awaits, and a row of shared memory for its method and path.
import { currentContext, setContext } from 'gyre:internal/context';
import { ARMED, CALLBACK, pulse, REQUEST } from 'gyre:internal/doctor/pulse';
import * as native from 'gyre:native/doctor';

// A row is the ticket, the length of the text, and the text.
const ROWS = 1024;
const ROW_WORDS = 32;
const TEXT_OFFSET = 8;
// A ticket is a serial number above the number of its row, and fits a small integer.
const LAST_SERIAL = 2 ** 20 - 1;
const QUESTION_MARK = 63;
const HASH = 35;
const SLASH = 47;
const SPACE = 32;

const table = {
  words: new Int32Array(0),
  bytes: new Uint8Array(0),
  /** A stack, since the row that was freed last is still in the processor's cache. */
  freeRows: new Int16Array(0),
  freeCount: 0,
  serial: 0,
};
/** A server's listener is nearly always the one before. */
const known = { listener: undefined as unknown, identity: 0 };

function makeTable(): void {
  table.words = new Int32Array(ROWS * ROW_WORDS);
  table.bytes = new Uint8Array(table.words.buffer);
  table.freeRows = Int16Array.from({ length: ROWS }, (_, row) => row);
  table.freeCount = ROWS;
  native.setRequests(table.words);
}

/** When every row is in use, each in turn is taken from its request. */
function nextTicket(): number {
  if (table.serial === 0) makeTable();
  const serial = table.serial === LAST_SERIAL ? 1 : table.serial + 1;
  table.serial = serial;
  return serial * ROWS + (table.freeCount > 0 ? table.freeRows[--table.freeCount] : serial % ROWS);
}

/** A proxy's client sends a whole URL, whose authority may hold a password. */
function pathOf(target: string): string {
  return target.replace(/^[^/?#]*\/\/[^/?#]*/, '') || '/';
}

/** Makes it the current one. Returns its ticket, or 0 if nobody is watching. */
export function beginRequest(method: string, target: string, listener: unknown): number {
  if (pulse[ARMED] === 0) return 0;
  const ticket = nextTicket();
  const { words, bytes } = table;
  const row = (ticket % ROWS) * ROW_WORDS;
  const start = row * 4 + TEXT_OFFSET;
  const end = (row + ROW_WORDS) * 4;
  let at = start;
  for (let i = 0; i < method.length && at < end - 1; i++) bytes[at++] = method.charCodeAt(i);
  bytes[at++] = SPACE;
  const path = target.charCodeAt(0) === SLASH ? target : pathOf(target);
  for (let i = 0; i < path.length && at < end; i++) {
    const code = path.charCodeAt(i);
    if (code === QUESTION_MARK || code === HASH) break;
    bytes[at++] = code;
  }
  words[row] = ticket;
  words[row + 1] = at - start;

  if (listener !== known.listener) {
    known.listener = listener;
    known.identity = typeof listener === 'function' ? native.identify(listener as () => void) : 0;
  }
  pulse[CALLBACK] = known.identity;
  resumeRequest(ticket);
  return ticket;
}

/** For more of its body, which arrives in the context of the connection. */
export function resumeRequest(ticket: number): void {
  if (ticket === 0) return;
  pulse[REQUEST] = ticket;
  const context = currentContext();
  if (!Array.isArray(context)) setContext(ticket);
  else setContext(context[0] === null ? context.with(1, ticket) : [null, ticket, ...context]);
}

/** What it began may outlive it, such as a pooled connection, and then serves others. */
export function endRequest(ticket: number): void {
  const row = ticket % ROWS;
  if (ticket === 0 || table.words[row * ROW_WORDS] !== ticket) return;
  table.words[row * ROW_WORDS] = 0;
  table.freeRows[table.freeCount++] = row;
}

// Which HTTP request is being served. Each gets a ticket, which the async context carries through
// callbacks and awaits, and a row of shared memory for its method and path.
import { currentContext, setContext } from 'gyre:internal/context';
import { ARMED, CALLBACK, pulse, REQUEST } from 'gyre:internal/doctor/pulse';
import * as native from 'gyre:native/doctor';

// A row is the ticket, the length of the text, and the text.
const ROWS = 1024;
const ROW_WORDS = 32;
const TEXT_OFFSET = 8;
const LAST_TICKET = 2 ** 30 - 1;
const QUESTION_MARK = 63;
const HASH = 35;
const SLASH = 47;
const SPACE = 32;

const table = { words: new Int32Array(0), bytes: new Uint8Array(0), lastTicket: 0 };
/** A server's listener is nearly always the one before. */
const known = { listener: undefined as unknown, identity: 0 };

function makeTable(): void {
  table.words = new Int32Array(ROWS * ROW_WORDS);
  table.bytes = new Uint8Array(table.words.buffer);
  native.setRequests(table.words);
}

/** A proxy's client sends a whole URL, whose authority may hold a password. */
function pathOf(target: string): string {
  return target.replace(/^[^/?#]*\/\/[^/?#]*/, '') || '/';
}

/** Makes it the current one. Returns its ticket, or 0 if nobody is watching. */
export function beginRequest(method: string, target: string, listener: unknown): number {
  if (pulse[ARMED] === 0) return 0;
  if (table.lastTicket === 0) makeTable();
  const { words, bytes } = table;
  const ticket = (table.lastTicket % LAST_TICKET) + 1;
  table.lastTicket = ticket;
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
  const row = (ticket % ROWS) * ROW_WORDS;
  if (ticket !== 0 && table.words[row] === ticket) table.words[row] = 0;
}

// Accounts for the time of each turn, to say what a late callback was waiting behind.
import type { Hold, Job, Turn } from 'gyre:compare/timeline';

/** In ms, as for the doctor's findings. */
export const STARVED = 100;
const REMEMBERED_TURNS = 50_000;

/** The time that one turn has taken so far. */
export class Account {
  readonly turn: Turn;
  readonly start: number;
  end: number;
  chainSite: string | undefined;
  readonly #spent: Record<Job, number> = { callback: 0, tick: 0, microtask: 0, promise: 0 };
  #jobs = 0;

  constructor(turn: Turn, start: number) {
    this.turn = turn;
    this.start = this.end = start;
  }

  countJob(): void {
    this.#jobs++;
  }

  charge(job: Job, until: number): void {
    this.#spent[job] += until - this.end;
    this.end = until;
  }

  toHold(ms = this.end - this.start, turns = 1): Hold {
    const [[job]] = Object.entries(this.#spent).sort(([, a], [, b]) => b - a);
    const { turn, chainSite } = this;
    return { turn, turns, ms, job: job as Job, jobs: this.#jobs, chainSite };
  }
}

const keyOf = (turn: Turn): string => `${turn.type} ${turn.site}`;

const past: Account[] = [];
const judged = new Set<string>();

export function remember(account: Account): void {
  if (past.push(account) > 2 * REMEMBERED_TURNS) past.splice(0, REMEMBERED_TURNS);
}

/**
 * What took most of the time since `due`, if that was long. Each line of the program is a victim
 * once. For I/O, `due` is only the earliest it can have been ready, so only a long turn counts.
 */
export function findHold(victim: Turn, due: number, certain: boolean): Hold | undefined {
  const key = keyOf(victim);
  if (judged.has(key)) return undefined;
  const totals = new Map<string, { account: Account; ms: number; turns: number }>();
  for (let i = past.length - 1; i >= 0 && past[i].end > due; i--) {
    const account = past[i];
    const ms = account.end - Math.max(due, account.start);
    if (!certain && ms < STARVED) continue;
    const total = totals.get(keyOf(account.turn)) ?? { account, ms: 0, turns: 0 };
    totals.set(keyOf(account.turn), {
      account: total.account,
      ms: total.ms + ms,
      turns: total.turns + 1,
    });
  }
  const [worst] = [...totals.values()].sort((a, b) => b.ms - a.ms);
  if (worst === undefined || worst.ms < STARVED) return undefined;
  judged.add(key);
  return worst.account.toHold(worst.ms, worst.turns);
}

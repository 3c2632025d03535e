// A priority queue from which any entry can be taken out.

export interface HeapEntry {
  key: number;
  /** Breaks a tie between keys. */
  order: number;
  position: number;
}

export function precedes(a: HeapEntry, b: HeapEntry): boolean {
  return a.key < b.key || (a.key === b.key && a.order < b.order);
}

export class Heap<Entry extends HeapEntry> {
  readonly #entries: Entry[] = [];

  get first(): Entry | undefined {
    return this.#entries.at(0);
  }

  /** In no order. */
  get entries(): readonly Entry[] {
    return this.#entries;
  }

  add(entry: Entry): void {
    this.#settle(entry, this.#entries.push(entry) - 1);
  }

  remove(entry: Entry): void {
    const last = this.#entries.pop() as Entry;
    if (last !== entry) this.#settle(last, entry.position);
  }

  #place(entry: Entry, position: number): void {
    this.#entries[position] = entry;
    entry.position = position;
  }

  #settle(entry: Entry, from: number): void {
    const entries = this.#entries;
    let at = from;
    for (; at > 0 && precedes(entry, entries[(at - 1) >> 1]); at = (at - 1) >> 1) {
      this.#place(entries[(at - 1) >> 1], at);
    }
    for (let child = 2 * at + 1; child < entries.length; child = 2 * at + 1) {
      if (child + 1 < entries.length && precedes(entries[child + 1], entries[child])) child++;
      if (!precedes(entries[child], entry)) break;
      this.#place(entries[child], at);
      at = child;
    }
    this.#place(entry, at);
  }
}

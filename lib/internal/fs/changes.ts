// The runtime's one feed of file changes, shared out among its watchers.
import type { Resource } from 'gyre:internal/context';
import type { Path } from 'gyre:internal/fs/given';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/fs';

// The bits of a change, as src/native/fs/changes.hpp has them.
export const ALTERED = 1;
export const APPEARED = 2;
export const VANISHED = 4;
export const DIRECTORY = 8;
export const ENDED = 16;
export const LOST = 32;

/** The name is empty for the watched file itself. */
export type OnChange = (bits: number, name: Path) => void;

/** The kernel gives all who watch one file the same number. */
const audiences = new Map<number, Set<OnChange>>();
let holders = 0;

function deliver(watch: number, bits: number, name: Path): void {
  const told = bits & LOST ? [...audiences.values()] : [audiences.get(watch)];
  if (bits & ENDED) audiences.delete(watch);
  for (const audience of told) {
    // One who joins during this change does not hear of it, nor one who has left.
    for (const onChange of [...(audience ?? [])]) if (audience?.has(onChange)) onChange(bits, name);
  }
}

const feed = once(() => {
  const resource: Resource = { asyncContext: undefined };
  return native.makeChanges(resource, deliver);
});

/** Returns the function that ends the subscription. */
export function subscribe(path: Path, onChange: OnChange): () => void {
  const watch = native.addWatch(feed(), path);
  const audience = audiences.getOrInsertComputed(watch, () => new Set()).add(onChange);
  return () => {
    audience.delete(onChange);
    if (audience.size > 0 || audiences.get(watch) !== audience) return;
    audiences.delete(watch);
    native.removeWatch(feed(), watch);
  };
}

/** Counted: the loop stays alive while more have held it than have let go. */
export function holdLoop(hold: boolean): void {
  holders += hold ? 1 : -1;
  native.holdLoop(feed(), holders > 0);
}

// Recursive watching. The kernel watches one directory at a time, so this follows the tree's shape.
import { APPEARED, DIRECTORY, LOST, subscribe, VANISHED } from 'gyre:internal/fs/changes';
import { constants } from 'gyre:internal/fs/constants';
import { childPath } from 'gyre:internal/fs/directory';
import { type Path, textPath } from 'gyre:internal/fs/given';
import type { SystemFailure } from 'gyre:internal/fs/work';
import * as native from 'gyre:native/fs';

export interface TreeAudience {
  /** The path starts from the root. */
  changed(bits: number, path: Path): void;
  failed(error: unknown): void;
  ignores(path: Path): boolean;
}

/** A directory that has gone already, or is not ours to read, is no reason to stop. */
const HARMLESS = ['ENOENT', 'ENOTDIR', 'EACCES'];

/** One watched directory. Links are reported but not followed. */
export class Branch {
  readonly #path: Path;
  readonly #relative: Path;
  readonly #audience: TreeAudience;
  readonly #children = new Map<string, Branch>();
  #unsubscribe: (() => void) | undefined;

  constructor(path: Path, relative: Path, audience: TreeAudience) {
    this.#path = path;
    this.#relative = relative;
    this.#audience = audience;
    this.#unsubscribe = subscribe(path, (bits, name) => this.#onChange(bits, name));
  }

  /** Watches the directories within. What a new one holds came too early to be heard of. */
  explore(announce: boolean): void {
    this.#tolerating(() => {
      const [names, types] = native.listDirectorySync(this.#path);
      for (const [at, name] of names.entries()) {
        if (this.#unsubscribe === undefined) return;
        const child = types.charCodeAt(at) === constants.UV_DIRENT_DIR && this.#grow(name);
        if (announce) this.#audience.changed(APPEARED, childPath(this.#relative, name));
        if (child) child.explore(announce);
      }
    });
  }

  close(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    for (const child of this.#children.values()) child.close();
  }

  #tolerating<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      const { code = '', syscall } = error as SystemFailure;
      if (syscall !== 'watch' && syscall !== 'scandir') throw error;
      if (!HARMLESS.includes(code)) this.#audience.failed(error);
      return undefined;
    }
  }

  #prune(name: Path): void {
    this.#children.get(textPath(name))?.close();
    this.#children.delete(textPath(name));
  }

  #grow(name: Path): Branch | undefined {
    const relative = childPath(this.#relative, name);
    if (this.#audience.ignores(relative)) return undefined;
    const path = childPath(this.#path, name);
    // The new watch first: if it is the same directory, no change then falls between the two.
    const child = this.#tolerating(() => new Branch(path, relative, this.#audience));
    this.#prune(name);
    if (child) this.#children.set(textPath(name), child);
    return child;
  }

  #onChange(bits: number, name: Path): void {
    if (name.length === 0) {
      // What happens to any other directory, its parent reports.
      if (this.#relative.length > 0) return;
      if (bits & LOST) this.explore(false);
      this.#audience.changed(bits, name);
      return;
    }
    if (bits & DIRECTORY && bits & VANISHED) this.#prune(name);
    const child = bits & DIRECTORY && bits & APPEARED && this.#grow(name);
    this.#audience.changed(bits, childPath(this.#relative, name));
    if (child) child.explore(true);
  }
}

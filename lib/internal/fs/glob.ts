// fs.glob: finds the files that match patterns, reading only the directories that could hold one.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { constants } from 'gyre:internal/fs/constants';
import { Dirent, direntsOf, leadsOnward } from 'gyre:internal/fs/directory';
import * as given from 'gyre:internal/fs/given';
import { ANY_DEPTH, compile, isHidden, matcher, type Part } from 'gyre:internal/fs/glob-pattern';
import { exactStats, FOLLOW_LINKS, KEEP_LINKS } from 'gyre:internal/fs/stats';
import { attempt, type Plan, promiseOf, system } from 'gyre:internal/fs/work';
import { basename, dirname, isAbsolute, join, resolve } from 'gyre:internal/path/posix';

type Match = string | Dirent;

/** A path that has matched the parts before `index`. */
interface Lead {
  /** As it will be reported: from the working directory, unless the pattern is absolute. */
  path: string;
  /** Known if the path came from a listing. */
  entry: Dirent | undefined;
  parts: Part[];
  index: number;
}

const TYPES_BY_FORMAT = new Map<number, number>([
  [constants.S_IFREG, constants.UV_DIRENT_FILE],
  [constants.S_IFDIR, constants.UV_DIRENT_DIR],
  [constants.S_IFLNK, constants.UV_DIRENT_LINK],
  [constants.S_IFIFO, constants.UV_DIRENT_FIFO],
  [constants.S_IFSOCK, constants.UV_DIRENT_SOCKET],
  [constants.S_IFCHR, constants.UV_DIRENT_CHAR],
  [constants.S_IFBLK, constants.UV_DIRENT_BLOCK],
]);

type Exclusion = (path: string, entry: Dirent) => boolean;

function exclusion(exclude: unknown, root: string, typed: boolean): Exclusion {
  if (exclude === undefined || exclude === null) return () => false;
  if (typeof exclude === 'function') {
    // Programs test either the name or the path, and Node passes each at times.
    return (path, entry) =>
      typed ? exclude(entry) : exclude(path) || (entry.name !== path && exclude(entry.name));
  }
  if (!Array.isArray(exclude)) {
    throw errors.ERR_INVALID_ARG_TYPE('options.exclude', ['function', 'string[]'], exclude);
  }
  const tests = check.strings('options.exclude', exclude).map((pattern): Exclusion => {
    const matches = matcher(pattern.replace(/^(?:\.\/)+/, ''));
    return (path, entry) =>
      matches(
        (isAbsolute(pattern) ? resolve(root, path) : path) + (entry.isDirectory() ? '/' : ''),
      );
  });
  return (path, entry) => tests.some((test) => test(path, entry));
}

class Search {
  readonly #root: string;
  readonly #typed: boolean;
  readonly #followsLinks: boolean;
  readonly #excludes: Exclusion;
  /** A stack, so that the walk is depth first. */
  readonly #leads: Lead[] = [];
  readonly #followed = new Map<Part[], Set<string>>();
  readonly #listings = new Map<string, Dirent[]>();
  readonly #reported = new Set<string>();
  #matches: Match[] = [];

  constructor(pattern: unknown, options: unknown) {
    const all = given.settings(options);
    this.#root = given.textPath(all.cwd ?? '.', 'options.cwd');
    this.#typed = Boolean(all.withFileTypes);
    this.#followsLinks = given.switched(all, 'followSymlinks', false);
    this.#excludes = exclusion(all.exclude, this.#root, this.#typed);
    const patterns =
      typeof pattern === 'object'
        ? check.strings('patterns', pattern)
        : [check.string('patterns', pattern)];
    for (const parts of patterns.filter(Boolean).flatMap(compile).reverse()) {
      const absolute = parts[0] === '' && parts.length > 1;
      this.#leads.push({ path: absolute ? '/' : '.', entry: undefined, parts, index: +absolute });
    }
  }

  /** The next few matches. None means the end. */
  *more(): Plan<Match[]> {
    this.#matches = [];
    while (this.#matches.length === 0 || this.#leads.at(-1)?.entry?.isFile()) {
      const lead = this.#leads.pop();
      if (lead === undefined) break;
      yield* this.#follow(lead);
    }
    return this.#matches;
  }

  #located(path: string): string {
    return isAbsolute(path) ? path : join(this.#root, path);
  }

  *#follow(lead: Lead): Plan<void> {
    const { path, parts, index } = lead;
    const part = parts[index];
    if (part === undefined || part === '') return yield* this.#report(lead, part === '');
    // Two "**" can reach one place by many ways.
    const followed = this.#followed.getOrInsertComputed(parts, () => new Set());
    if (followed.size === followed.add(`${index} ${path}`).size) return;
    if (typeof part === 'string') {
      this.#leads.push({ path: join(path, part), entry: undefined, parts, index: index + 1 });
      return;
    }

    const isLast = index === parts.length - 1;
    const found: Lead[] = [];
    for (const entry of yield* this.#list(path)) {
      const name = entry.name as string;
      if (part === ANY_DEPTH ? isHidden(name) : !part(name)) continue;
      const child = path === '.' ? name : join(path, name);
      if (this.#excludes(child, entry)) continue;
      const opens = entry.isDirectory() || (entry.isSymbolicLink() && (yield* this.#enters(child)));
      if (opens && part === ANY_DEPTH) found.push({ path: child, entry, parts, index });
      else if (opens || isLast) found.push({ path: child, entry, parts, index: index + 1 });
    }
    for (const next of found.reverse()) this.#leads.push(next);
    if (part !== ANY_DEPTH) return;
    if (isLast) yield* this.#report(lead, lead.entry === undefined);
    else this.#leads.push({ ...lead, index: index + 1 });
  }

  *#enters(link: string): Plan<boolean> {
    return this.#followsLinks && (yield* leadsOnward(this.#located(link)));
  }

  /** What cannot be read holds no matches. */
  *#list(path: string): Plan<Dirent[]> {
    let entries = this.#listings.get(path);
    if (entries === undefined) {
      const directory = this.#located(path);
      const listing = yield* attempt(system('listDirectory', directory));
      entries = listing ? direntsOf(listing, directory) : [];
      this.#listings.set(path, entries);
    }
    return entries;
  }

  *#report({ path, entry }: Lead, onlyDirectory: boolean): Plan<void> {
    if (this.#reported.has(path)) return;
    if (entry === undefined) {
      const located = this.#located(path);
      const stats = yield* attempt(exactStats(located, onlyDirectory ? FOLLOW_LINKS : KEEP_LINKS));
      if (stats === undefined) return;
      const type = TYPES_BY_FORMAT.get(Number(stats.mode) & constants.S_IFMT) ?? 0;
      entry = new Dirent(basename(located), type, dirname(located));
      if (this.#excludes(path, entry)) return;
    }
    if (onlyDirectory && !entry.isDirectory()) return;
    this.#reported.add(path);
    this.#matches.push(this.#typed ? entry : path);
  }
}

export function globAll(pattern: unknown, options: unknown): Plan<Match[]> {
  const search = new Search(pattern, options);
  return (function* () {
    const batches: Match[][] = [];
    do batches.push(yield* search.more());
    while (batches.at(-1)?.length);
    return batches.flat();
  })();
}

export async function* globEach(pattern: unknown, options: unknown): AsyncGenerator<Match, void> {
  const search = new Search(pattern, options);
  for (;;) {
    const matches = await promiseOf(() => search.more());
    if (matches.length === 0) return;
    yield* matches;
  }
}

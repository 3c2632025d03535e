// fs.watch and FSWatcher.
import * as check from 'gyre:internal/check';
import {
  created,
  currentContext,
  destroyed,
  type Resource,
  runInScope,
} from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { EventEmitter, type Listener } from 'gyre:internal/events/emitter';
import { ALTERED, holdLoop, LOST, subscribe } from 'gyre:internal/fs/changes';
import * as given from 'gyre:internal/fs/given';
import { Branch } from 'gyre:internal/fs/watch-tree';
import type { SystemFailure } from 'gyre:internal/fs/work';
import { lazy } from 'gyre:internal/lazy';
import { basename, resolve } from 'gyre:internal/path/posix';
import { nextTick } from 'gyre:internal/ticks';
import { isRegExp } from 'gyre:internal/util/types';

const globs = lazy(() => import('gyre:internal/fs/glob-pattern'));

type Ignores = (path: string) => unknown;

function ignoreRule(name: string, rule: unknown): Ignores {
  if (typeof rule === 'function') return rule as Ignores;
  if (isRegExp(rule)) return (path) => path.search(rule) >= 0;
  if (typeof rule !== 'string') {
    throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'RegExp', 'Function'], rule);
  }
  if (rule === '') throw errors.ERR_INVALID_ARG_VALUE(name, rule, 'must be a non-empty string');
  const matches = globs().matcher(rule);
  // A glob with no slash is for the name, at any depth.
  return rule.includes('/') ? matches : (path) => matches(basename(path));
}

function ignoreRules(ignore: unknown): Ignores[] {
  if (ignore === undefined || ignore === null) return [];
  if (!Array.isArray(ignore)) return [ignoreRule('options.ignore', ignore)];
  return ignore.map((rule, at) => ignoreRule(`options.ignore[${at}]`, rule));
}

/** Those of a watch's options that its callback and promise forms treat alike. */
export class WatchPlan {
  readonly path: given.Path;
  readonly persistent: boolean;
  readonly recursive: boolean;
  readonly mustExist: boolean;
  readonly encoding: string | undefined;
  readonly rules: Ignores[];

  constructor(path: unknown, options: given.Options) {
    this.path = given.path(path, 'filename');
    this.persistent = check.boolean('options.persistent', options.persistent ?? true);
    this.recursive = check.boolean('options.recursive', options.recursive ?? false);
    this.mustExist = given.switched(options, 'throwIfNoEntry', true);
    this.encoding = given.encodingOf(options);
    this.rules = ignoreRules(options.ignore);
  }
}

export class FSWatcher extends EventEmitter {
  readonly #resource: Resource = { asyncContext: currentContext() };
  readonly #plan: WatchPlan;
  #stop: (() => void) | undefined;
  #holding = false;

  constructor(plan: WatchPlan) {
    super();
    this.#plan = plan;
    try {
      this.#start();
    } catch (error) {
      this.#stop?.();
      this.#stop = undefined;
      if (!plan.mustExist && (error as SystemFailure).code === 'ENOENT') return;
      throw Object.assign(error as Error, { filename: given.textPath(plan.path) });
    }
    created(this.#resource, 'FSEVENTWRAP');
    this.#hold(plan.persistent);
  }

  #start(): void {
    const { path, recursive } = this.#plan;
    const changed = (bits: number, name: given.Path): void =>
      runInScope(this.#resource, this.#announce, this, bits, name);
    if (!recursive) {
      this.#stop = subscribe(path, changed);
      return;
    }
    let started = false;
    // Directories are added later, when the working directory may be another.
    const root = new Branch(typeof path === 'string' && path ? resolve(path) : path, '', {
      changed,
      ignores: (name) => this.#ignores(name),
      failed: (error) => {
        if (!started) throw error;
        runInScope(this.#resource, this.emit, this, 'error', error);
      },
    });
    this.#stop = () => root.close();
    root.explore(false);
    started = true;
  }

  #ignores(name: given.Path): boolean {
    return this.#plan.rules.some((rule) => rule(given.textPath(name)));
  }

  #announce(bits: number, name: given.Path): void {
    if (this.#stop === undefined) return;
    if (bits & LOST) {
      this.emit('change', 'rename', null);
      return;
    }
    const subject = name.length > 0 ? name : basename(given.textPath(this.#plan.path));
    if (this.#ignores(subject)) return;
    const type = bits === ALTERED ? 'change' : 'rename';
    this.emit('change', type, given.spelled(subject, this.#plan.encoding));
  }

  #hold(wanted: boolean): this {
    const holding = wanted && this.#stop !== undefined;
    if (holding !== this.#holding) holdLoop(holding);
    this.#holding = holding;
    return this;
  }

  ref(): this {
    return this.#hold(true);
  }

  unref(): this {
    return this.#hold(false);
  }

  close(): void {
    if (this.#stop === undefined) return;
    this.#stop();
    this.#stop = undefined;
    this.#hold(false);
    destroyed(this.#resource);
    nextTick(() => this.emit('close'));
  }
}

export function watch(filename: unknown, options: unknown, listener: unknown): FSWatcher {
  const all = given.options(options);
  const onChange = typeof options === 'function' ? options : listener;
  if (onChange) check.func('listener', onChange);
  const watcher = new FSWatcher(new WatchPlan(filename, all));
  if (onChange) watcher.on('change', onChange as Listener);

  const signal = given.signalOf(all);
  const close = (): void => watcher.close();
  if (signal?.aborted) {
    nextTick(close);
  } else if (signal !== undefined) {
    signal.addEventListener('abort', close);
    watcher.once('close', () => signal.removeEventListener('abort', close));
  }
  return watcher;
}

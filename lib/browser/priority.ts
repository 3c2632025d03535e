// Priorities, and the signals that carry them: TaskController and TaskSignal.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { AbortController, AbortSignal } from 'gyre:web/abort';
import { DOMException } from 'gyre:web/dom-exception';
import { Event, type EventInit } from 'gyre:web/event';
import { defineEventHandler, fire } from 'gyre:web/event-target';
import { defineInterface, inspectAs, toDictionary } from 'gyre:web/idl';

const PRIORITIES = ['user-blocking', 'user-visible', 'background'] as const;
export type Priority = (typeof PRIORITIES)[number];

export function toPriority(name: string, value: unknown): Priority {
  const text = `${value}`;
  check.oneOf(name, text, PRIORITIES);
  return text as Priority;
}

/** The priority of a TaskSignal, and who follows it. */
export class PrioritySource {
  priority: Priority;
  changing = false;
  readonly followers = new Set<() => void>();
  /** Signals that TaskSignal.any() has made to follow it. */
  readonly dependents: TaskSignal[] = [];

  constructor(priority: Priority) {
    this.priority = priority;
  }
}

/** What a task hands down to scheduler.yield(). It travels as the async context. */
export class SchedulingState {
  readonly source: PrioritySource;
  readonly signal: AbortSignal | undefined;

  constructor(source: PrioritySource | Priority, signal: AbortSignal | undefined) {
    this.source = typeof source === 'string' ? new PrioritySource(source) : source;
    this.signal = signal;
  }
}

const sources = new WeakMap<object, PrioritySource>();

/** Undefined for what is not a TaskSignal. */
export function findSource(signal: unknown): PrioritySource | undefined {
  return sources.get(signal as object);
}

function sourceOf(signal: AbortSignal): PrioritySource {
  const source = findSource(signal);
  if (source === undefined) throw errors.ERR_INVALID_THIS('TaskSignal');
  return source;
}

/** Only abort.ts can make a signal, so a TaskSignal is one of those, promoted. */
function promote(signal: AbortSignal, priority: Priority): TaskSignal {
  sources.set(signal, new PrioritySource(priority));
  return Object.setPrototypeOf(signal, TaskSignal.prototype);
}

export class TaskSignal extends AbortSignal {
  static override any(
    signals: Iterable<AbortSignal>,
    init: { priority?: Priority | TaskSignal } | undefined = undefined,
  ): TaskSignal {
    const { priority = 'user-visible' } = toDictionary('init', init);
    const leader = findSource(priority);
    const initial = leader?.priority ?? toPriority('init.priority', priority);
    const signal = promote(AbortSignal.any(signals), initial);
    leader?.dependents.push(signal);
    return signal;
  }

  get priority(): Priority {
    return sourceOf(this).priority;
  }
}
defineInterface(TaskSignal);
defineEventHandler(TaskSignal.prototype, 'prioritychange');
inspectAs(TaskSignal, ['aborted', 'priority']);

export class TaskPriorityChangeEvent extends Event {
  readonly #previousPriority: Priority;

  constructor(type: string, init: EventInit & { previousPriority: Priority }) {
    super(type, init);
    this.#previousPriority = toPriority('init.previousPriority', init?.previousPriority);
  }

  get previousPriority(): Priority {
    return this.#previousPriority;
  }
}
defineInterface(TaskPriorityChangeEvent);

function changePriority(signal: AbortSignal, priority: Priority): void {
  const source = sourceOf(signal);
  if (source.changing) {
    throw new DOMException('The priority is already being changed', 'NotAllowedError');
  }
  const previousPriority = source.priority;
  if (priority === previousPriority) return;
  source.changing = true;
  source.priority = priority;
  for (const follow of source.followers) follow();
  fire(signal, new TaskPriorityChangeEvent('prioritychange', { previousPriority }));
  for (const dependent of source.dependents) changePriority(dependent, priority);
  source.changing = false;
}

export class TaskController extends AbortController {
  constructor(init: { priority?: Priority } | undefined = undefined) {
    const { priority = 'user-visible' } = toDictionary('init', init);
    super();
    promote(this.signal, toPriority('init.priority', priority));
  }

  setPriority(priority: Priority): void {
    changePriority(this.signal, toPriority('priority', priority));
  }
}
defineInterface(TaskController);

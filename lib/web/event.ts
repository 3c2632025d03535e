// Event and CustomEvent. Targets form no tree here, so an event is only ever at its target.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { now } from 'gyre:internal/perf/feed';
import type { EventTarget } from 'gyre:web/event-target';
import { defineConstants, defineInterface, inspectAs, isObject } from 'gyre:web/idl';

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

/** What an event shares with the target that dispatches it. */
export class EventState {
  type: string;
  bubbles: boolean;
  cancelable: boolean;
  readonly composed: boolean;
  timeStamp = now();
  target: EventTarget | null = null;
  trusted = false;
  dispatching = false;
  inPassiveListener = false;
  canceled = false;
  stopped = false;
  stoppedAtOnce = false;

  constructor(type: string, init: EventInit | undefined) {
    this.type = type;
    this.bubbles = Boolean(init?.bubbles);
    this.cancelable = Boolean(init?.cancelable);
    this.composed = Boolean(init?.composed);
  }

  cancel(): void {
    if (this.cancelable && !this.inPassiveListener) this.canceled = true;
  }
}

/** Undefined for what is not an Event. */
let findState: (value: unknown) => EventState | undefined;

function stateOf(event: Event): EventState {
  const state = findState(event);
  if (state === undefined) throw errors.ERR_INVALID_THIS('Event');
  return state;
}

export class Event {
  readonly #state: EventState;

  static {
    findState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  constructor(type: string, init: EventInit | undefined = undefined) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    if (init !== undefined && init !== null) check.object('options', init);
    this.#state = new EventState(`${type}`, init);
  }

  get type(): string {
    return stateOf(this).type;
  }

  get target(): EventTarget | null {
    return stateOf(this).target;
  }

  get srcElement(): EventTarget | null {
    return stateOf(this).target;
  }

  get currentTarget(): EventTarget | null {
    const { dispatching, target } = stateOf(this);
    return dispatching ? target : null;
  }

  composedPath(): EventTarget[] {
    const { dispatching, target } = stateOf(this);
    return dispatching && target ? [target] : [];
  }

  get eventPhase(): number {
    return stateOf(this).dispatching ? PHASES.AT_TARGET : PHASES.NONE;
  }

  stopPropagation(): void {
    stateOf(this).stopped = true;
  }

  stopImmediatePropagation(): void {
    const state = stateOf(this);
    state.stopped = state.stoppedAtOnce = true;
  }

  get cancelBubble(): boolean {
    return stateOf(this).stopped;
  }

  set cancelBubble(stop: boolean) {
    stateOf(this).stopped ||= Boolean(stop);
  }

  get bubbles(): boolean {
    return stateOf(this).bubbles;
  }

  get cancelable(): boolean {
    return stateOf(this).cancelable;
  }

  get composed(): boolean {
    return stateOf(this).composed;
  }

  preventDefault(): void {
    stateOf(this).cancel();
  }

  get defaultPrevented(): boolean {
    return stateOf(this).canceled;
  }

  get returnValue(): boolean {
    return !stateOf(this).canceled;
  }

  set returnValue(proceed: boolean) {
    if (!proceed) stateOf(this).cancel();
  }

  get isTrusted(): boolean {
    return stateOf(this).trusted;
  }

  get timeStamp(): number {
    return stateOf(this).timeStamp;
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    const state = stateOf(this);
    if (state.dispatching) return;
    state.type = `${type}`;
    state.bubbles = Boolean(bubbles);
    state.cancelable = Boolean(cancelable);
    state.trusted = state.canceled = state.stopped = state.stoppedAtOnce = false;
    state.target = null;
  }
}

defineInterface(Event);
defineConstants([Event, Event.prototype], PHASES);
inspectAs(Event, ['type', 'defaultPrevented', 'cancelable', 'timeStamp']);

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(type: string, init: (EventInit & { detail?: unknown }) | undefined = undefined) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    super(type, init);
    this.#detail = init?.detail ?? null;
  }

  get detail(): unknown {
    if (isObject(this) && #detail in this) return this.#detail;
    throw errors.ERR_INVALID_THIS('CustomEvent');
  }
}

defineInterface(CustomEvent);

export { findState };

// Domains. The active one is a slot of the async context, so callbacks inherit it with no hooks.
// Loading this module is what turns them on.
import { ABSENT, readSlot, writeSlot } from 'gyre:internal/async-hooks/slots';
import type { AnyFunction } from 'gyre:internal/check';
import { EventEmitter, type EventName, errorMonitor } from 'gyre:internal/events/emitter';
import { process } from 'gyre:internal/process/process';
import { interception } from 'gyre:internal/process/rejection-modes';
import { nextTick } from 'gyre:internal/ticks';

type Emitter = InstanceType<typeof EventEmitter>;
type Member = object & { domain?: Domain | null };

/** Those entered during the present callback, outermost first. */
export const entered: Domain[] = [];
/** The active domain before each of them. */
const displaced: unknown[] = [];

/** Undefined in place of null within the outermost domain's error handler. */
export function activeDomain(): Domain | null | undefined {
  const active = readSlot(entered);
  return active === ABSENT ? null : (active as Domain | undefined);
}

function forgetEntered(): void {
  entered.length = displaced.length = 0;
}

function assign(target: object, domain: Domain | null): void {
  Reflect.defineProperty(target, 'domain', { value: domain, writable: true, configurable: true });
}

function annotate(error: unknown, domain: Domain, facts: object): void {
  if (Object(error) !== error) return;
  assign(error as object, domain);
  for (const [name, value] of Object.entries(facts)) Reflect.set(error as object, name, value);
}

export class Domain extends EventEmitter {
  declare domain: Domain | null;
  members: Member[] = [];

  enter(): void {
    displaced.push(readSlot(entered));
    // An exception skips exit(), so that the domain can handle it. It may be caught instead.
    if (entered.push(this) === 1) nextTick(forgetEntered);
    writeSlot(entered, this);
  }

  /** Also leaves those entered since. */
  exit(): void {
    const depth = entered.lastIndexOf(this);
    if (depth >= 0) {
      writeSlot(entered, displaced[depth]);
      entered.length = displaced.length = depth;
    } else if (activeDomain() === this) {
      writeSlot(entered, ABSENT);
    }
  }

  add(member: Member): void {
    if (member.domain === this) return;
    member.domain?.remove(member);
    // A domain that belonged to its own member would pass errors around for ever.
    for (let owner: Domain | null = this; owner; owner = owner.domain) if (owner === member) return;
    assign(member, this);
    this.members.push(member);
  }

  remove(member: Member): void {
    member.domain = null;
    this.members = this.members.filter((other) => other !== member);
  }

  run<Args extends unknown[], Result>(fn: (...args: Args) => Result, ...args: Args): Result {
    return within(this, fn, this, args);
  }

  bind(callback: AnyFunction): AnyFunction {
    const domain = this;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return within(domain, callback, this, args);
    }
    assign(bound, domain);
    return bound;
  }

  intercept(callback: AnyFunction): AnyFunction {
    const domain = this;
    return function (this: unknown, error: unknown, ...args: unknown[]): unknown {
      if (!(error instanceof Error)) return within(domain, callback, this, args);
      annotate(error, domain, { domainBound: callback, domainThrown: false });
      domain.emit('error', error);
      return undefined;
    };
  }
}

function within<Result>(
  domain: Domain,
  fn: (...args: never) => Result,
  receiver: unknown,
  args: unknown[],
): Result {
  domain.enter();
  const result = Reflect.apply(fn, receiver, args);
  domain.exit();
  return result;
}

/** Offers an exception to each domain from the innermost out. A handler's own goes on outwards. */
function handleException(first: unknown): boolean {
  const active = activeDomain();
  const chain = new Set([...entered.toReversed(), ...(active ? [active] : [])]);
  const candidates = [...chain];
  let error = first;
  for (const [depth, domain] of candidates.entries()) {
    annotate(error, domain, { domainThrown: true });
    if (domain.listenerCount('error') === 0) continue;
    forgetEntered();
    writeSlot(entered, candidates[depth + 1]);
    try {
      domain.emit('error', error);
      writeSlot(entered, ABSENT);
      return true;
    } catch (second) {
      error = second;
    }
  }
  forgetEntered();
  writeSlot(entered, ABSENT);
  if (error !== first) throw error;
  return false;
}

function takeRejection(reason: unknown): boolean {
  const domain = activeDomain();
  if (!domain || domain.listenerCount('error') === 0) return false;
  writeSlot(entered, ABSENT);
  return domain.emit('error', reason);
}

function routeError(emitter: Emitter, domain: Domain, error: unknown): void {
  annotate(error, domain, { domainEmitter: emitter, domainThrown: false });
  // Its handler runs outside it, so that what the handler throws does not come back to it.
  const active = readSlot(entered);
  const inner = entered.indexOf(domain);
  const suspended = inner < 0 ? [] : entered.splice(inner);
  if (active === domain || inner >= 0) writeSlot(entered, entered.at(-1) ?? ABSENT);
  domain.emit('error', error);
  entered.push(...suspended);
  writeSlot(entered, active);
}

const { init } = EventEmitter;
const { emit } = EventEmitter.prototype;

EventEmitter.init = function (this: Emitter, ...args: Parameters<typeof init>): void {
  assign(this, this instanceof Domain ? null : (activeDomain() ?? null));
  Reflect.apply(init, this, args);
};

EventEmitter.prototype.emit = function (
  this: Emitter & Member,
  name: EventName,
  ...args: unknown[]
) {
  const domain = this === (process as object) ? null : this.domain;
  if (!domain) return emit.call(this, name, ...args);
  if (name !== 'error' || this.listenerCount(name) > 0)
    return within(domain, emit, this, [name, ...args]);
  emit.call(this, errorMonitor, ...args);
  routeError(
    this,
    domain,
    args[0] || Object.assign(new Error('Unhandled error.'), { code: 'ERR_UNHANDLED_ERROR' }),
  );
  return false;
};

Object.defineProperty(process, 'domain', {
  enumerable: true,
  get: activeDomain,
  set: (domain: Domain | null) => writeSlot(entered, domain ?? ABSENT),
});
process.addUncaughtExceptionCaptureCallback(handleException);
interception.take = takeRejection;

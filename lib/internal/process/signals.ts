// Signals: their names, sending them, and delivering them as events of the process.

import { created, currentContext, destroyed, type Resource } from 'gyre:internal/context';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { process, thread } from 'gyre:internal/process/object';
import { claimSignal, setHeard } from 'gyre:native/doctor';
import * as native from 'gyre:native/process';

const systemErrors = lazy(() => import('gyre:internal/util/system-errors'));

export const signalNumbers: ReadonlyMap<unknown, number> = new Map(native.signalNumbers());

/** Of two names for one signal, the usual one. */
export function signalName(number: number): string | undefined {
  return signalNumbers.entries().find((entry) => entry[1] === number)?.[0] as string | undefined;
}

const watches = new Map<unknown, () => void>();

export function watchIfSignal(event: unknown): void {
  const number = signalNumbers.get(event);
  if (number === undefined || watches.has(event) || !thread.isMain) return;
  const resource: Resource = { asyncContext: currentContext() };
  const watch = native.watchSignal(resource, number, () => {
    claimSignal(number);
    process.emit(event as string, event, number);
  });
  created(resource, 'SIGNALWRAP');
  setHeard(number, true);
  watches.set(event, () => {
    setHeard(number, false);
    native.unwatchSignal(watch);
    destroyed(resource);
  });
}

export function unwatchIfUnheard(event: unknown): void {
  const stop = watches.get(event);
  if (stop === undefined || process.listenerCount(event as string) > 0) return;
  watches.delete(event);
  stop();
}

export function kill(pid: number | string, signal?: string | number | null): true {
  const target = pid === null || pid === undefined ? Number.NaN : Number(pid);
  if (target !== (target | 0)) throw errors.ERR_INVALID_ARG_TYPE('pid', 'number', pid);
  const isNumber = typeof signal === 'number' && signal === (signal | 0);
  const number = isNumber ? signal : signalNumbers.get(signal || 'SIGTERM');
  if (number === undefined) throw errors.ERR_UNKNOWN_SIGNAL(signal);
  const status = process._kill(target, number);
  if (status) throw systemErrors().errnoException(status, 'kill');
  return true;
}

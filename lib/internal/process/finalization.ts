// process.finalization: callbacks at exit for objects that are still alive by then.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { process } from 'gyre:internal/process/object';

type Stage = 'exit' | 'beforeExit';
type Finalizer = (target: object, stage: Stage) => void;

interface Registration {
  readonly target: WeakRef<object>;
  readonly stage: Stage;
  readonly finalize: Finalizer;
}

const registrations = new Set<Registration>();
const collected = new FinalizationRegistry((gone: Registration) => registrations.delete(gone));

function listenFor(stage: Stage): void {
  process.on(stage, () => {
    for (const registration of [...registrations]) {
      if (registration.stage !== stage || !registrations.delete(registration)) continue;
      const target = registration.target.deref();
      if (target !== undefined) registration.finalize(target, stage);
    }
  });
}

const heard = new Set<Stage>();

function register(stage: Stage, target: object, finalize: Finalizer): void {
  if (Object(target) !== target) throw errors.ERR_INVALID_ARG_TYPE('obj', 'Object', target);
  check.func('fn', finalize);
  if (!heard.has(stage)) listenFor(stage);
  heard.add(stage);
  const registration = { target: new WeakRef(target), stage, finalize };
  registrations.add(registration);
  collected.register(target, registration);
}

export const finalization = {
  register: (target: object, finalize: Finalizer): void => register('exit', target, finalize),
  registerBeforeExit: (target: object, finalize: Finalizer): void =>
    register('beforeExit', target, finalize),
  unregister(target: object): void {
    for (const registration of registrations) {
      if (registration.target.deref() === target) registrations.delete(registration);
    }
  },
};

// Wraps a function so that its first use emits a deprecation warning.
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';

const host = lazy(() => import('gyre:internal/process/process'));

const warnedCodes = new Set<string>();

export function deprecate<F extends object>(
  original: F,
  message: string,
  code?: string,
  { modifyPrototype = true }: { modifyPrototype?: boolean } = {},
): F {
  if (code !== undefined) check.string('code', code);
  const target = original as check.AnyFunction;
  let warned = false;

  function deprecated(this: unknown, ...args: unknown[]): unknown {
    const { process } = host();
    if (!warned && !Reflect.get(process, 'noDeprecation')) {
      warned = true;
      if (code === undefined || !warnedCodes.has(code)) {
        if (code !== undefined) warnedCodes.add(code);
        process.emitWarning(message, 'DeprecationWarning', code, deprecated);
      }
    }
    if (new.target) return Reflect.construct(target, args, new.target);
    return Reflect.apply(target, this, args);
  }

  if (modifyPrototype) {
    Object.setPrototypeOf(deprecated, target);
    if (target.prototype) deprecated.prototype = target.prototype;
    Object.defineProperty(deprecated, 'length', { value: target.length });
  }
  return deprecated as F;
}

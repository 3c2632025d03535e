// util.inherits
import { errors } from 'gyre:internal/errors';

interface Maker {
  prototype: object;
}

export function inherits(child: Maker, parent: Maker): void {
  if (child === undefined || child === null)
    throw errors.ERR_INVALID_ARG_TYPE('ctor', 'Function', child);
  if (parent === undefined || parent === null)
    throw errors.ERR_INVALID_ARG_TYPE('superCtor', 'Function', parent);
  if (parent.prototype === undefined)
    throw errors.ERR_INVALID_ARG_TYPE('superCtor.prototype', 'Object', undefined);
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

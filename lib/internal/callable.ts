// Classes that also work without `new`, as in `Readable.call(this)` and `util.inherits`.

type Shape = abstract new (...args: never[]) => object;

export type Callable<S extends Shape, Args extends unknown[]> = Omit<S, 'prototype'> & {
  new (...args: Args): InstanceType<S>;
  (this: unknown, ...args: Args): InstanceType<S>;
  prototype: InstanceType<S>;
};

function expose(from: object, to: object, except: PropertyKey[]): void {
  for (const key of Reflect.ownKeys(from)) {
    if (except.includes(key)) continue;
    const descriptor = Object.getOwnPropertyDescriptor(from, key) as PropertyDescriptor;
    // Packages copy methods with for-in and Object.assign.
    if ('value' in descriptor) descriptor.enumerable = true;
    Object.defineProperty(to, key, descriptor);
  }
}

/**
 * Makes a plain function the constructor of `shape`, a class that holds only methods, statics and
 * `declare`d fields. The function sets the fields, and calls its parent with `Parent.call(this)`.
 */
export function callable<S extends Shape, Args extends unknown[]>(
  shape: S,
  construct: (this: InstanceType<S>, ...args: Args) => unknown,
): Callable<S, Args> {
  const prototype: object = shape.prototype;
  expose(prototype, prototype, ['constructor']);
  expose(shape, construct, ['length', 'name', 'prototype']);
  Object.defineProperty(prototype, 'constructor', { value: construct });
  construct.prototype = prototype;
  return Object.setPrototypeOf(construct, Object.getPrototypeOf(shape));
}

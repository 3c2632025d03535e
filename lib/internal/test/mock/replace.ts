// Replaces a property in a way that can be undone.

/** Returns a function that puts back what was there, which may be nothing. */
export function replaceProperty(
  target: object,
  key: PropertyKey,
  descriptor: PropertyDescriptor,
): () => void {
  const before = Object.getOwnPropertyDescriptor(target, key);
  Object.defineProperty(target, key, before ? descriptor : { ...descriptor, configurable: true });
  return () => {
    if (before) Object.defineProperty(target, key, before);
    else Reflect.deleteProperty(target, key);
  };
}

/** The object's own or the nearest inherited one. */
export function findDescriptor(
  target: object | null,
  key: PropertyKey,
): PropertyDescriptor | undefined {
  if (target === null) return undefined;
  return (
    Object.getOwnPropertyDescriptor(target, key) ??
    findDescriptor(Object.getPrototypeOf(target), key)
  );
}

// How inspect() shows a web stream, whose own fields would tell a reader nothing.

type Inspect = (value: unknown, options: object) => string;

export function showAs<T>(kind: { name: string; prototype: object }, fields: (self: T) => object): void {
  Object.defineProperty(kind.prototype, Symbol.for('nodejs.util.inspect.custom'), {
    configurable: true,
    writable: true,
    value(this: T, depth: number | null, options: object, inspect: Inspect): unknown {
      if (this === kind.prototype) return this;
      if (depth !== null && depth < 0) return `[${kind.name}]`;
      return `${kind.name} ${inspect(fields(this), { ...options, depth })}`;
    },
  });
}

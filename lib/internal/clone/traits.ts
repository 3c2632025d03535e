// How the library's classes take part in structured cloning. It imports nothing, so that declaring a
// class costs nothing until something is cloned.

interface Class<T> {
  name: string;
  prototype: T;
}

export interface Recipe<T, Data> {
  /** What stands for the object on its way: anything cloneable, and natives that have a replica. */
  pack(value: T): Data;
  unpack(data: Data): T;
}

export interface TransferRecipe<T, Data> extends Recipe<T, Data> {
  /** Why the object cannot be given away now. All of a list is asked before any of it is packed. */
  obstacle(value: T): string | undefined;
}

export interface Trait extends Partial<TransferRecipe<object, unknown>> {
  /** The module that declares the class, which the receiver may have to load, then "#" and its name. */
  id: string;
}

/** A property of a class's prototype, so subclasses inherit it. */
export const trait = Symbol('trait');

export const traits = new Map<string, Trait>();

function declare(type: Class<object>, module: string, recipe: object): void {
  const value = { id: `${module}#${type.name}`, ...recipe };
  traits.set(value.id, value);
  Object.defineProperty(type.prototype, trait, { value });
}

/** `module` is the caller's own name, such as "gyre:web/blob". */
export function cloneable<T extends object, Data>(
  type: Class<T>,
  module: string,
  recipe: Recipe<T, Data>,
): void {
  declare(type, module, recipe);
}

/** Its objects must be in the transfer list, and pack() leaves them unusable. */
export function transferable<T extends object, Data>(
  type: Class<T>,
  module: string,
  recipe: TransferRecipe<T, Data>,
): void {
  declare(type, module, recipe);
}

/** For a class whose objects would otherwise arrive as `{}`. */
export function uncloneable(type: Class<object>): void {
  declare(type, '', {});
}

// A property that records each read and write, and whose value a test may change.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { findDescriptor, replaceProperty } from 'gyre:internal/test/mock/replace';

interface Access {
  type: 'get' | 'set';
  value: unknown;
  stack: Error;
}

export class MockPropertyContext {
  readonly #key: PropertyKey;
  readonly #writable: boolean;
  readonly #uninstall: () => void;
  readonly #once = new Map<number, unknown>();
  #accesses: Access[] = [];
  #value: unknown;

  /** With no value given, the property keeps the one it has. */
  constructor(target: object, key: PropertyKey, given: unknown[]) {
    const descriptor = findDescriptor(target, key);
    if (descriptor === undefined)
      throw errors.ERR_INVALID_ARG_VALUE('propertyName', key, 'is not a property of the object');
    this.#key = key;
    this.#writable = descriptor.writable ?? descriptor.set !== undefined;
    this.#value = given.length > 0 ? given[0] : Reflect.get(target, key);
    this.#uninstall = replaceProperty(target, key, {
      enumerable: descriptor.enumerable,
      get: () => this.#record('get', this.#value),
      set: (value) => this.mockImplementation(value),
    });
  }

  #record(type: Access['type'], usual: unknown): unknown {
    const index = this.#accesses.length;
    const value = this.#once.has(index) ? this.#once.get(index) : usual;
    this.#once.delete(index);
    this.#accesses.push(Object.setPrototypeOf({ type, value, stack: new Error() }, null));
    return value;
  }

  get accesses(): Access[] {
    return [...this.#accesses];
  }

  accessCount(): number {
    return this.#accesses.length;
  }

  mockImplementation(value: unknown): void {
    if (!this.#writable)
      throw errors.ERR_INVALID_ARG_VALUE('propertyName', this.#key, 'cannot be set');
    this.#value = this.#record('set', value);
  }

  mockImplementationOnce(value: unknown, onAccess?: number): void {
    const next = this.#accesses.length;
    this.#once.set(check.integer('onAccess', onAccess ?? next, { min: next }), value);
  }

  resetAccesses(): void {
    this.#accesses = [];
  }

  restore(): void {
    this.#uninstall();
  }
}

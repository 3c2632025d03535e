// A first-in, first-out queue, and what else hand-written async iterators need.

/** Array's shift() costs the array's length once that is large. This one's does not. */
export class Queue<T> {
  #items: (T | undefined)[] = [];
  #head = 0;

  get size(): number {
    return this.#items.length - this.#head;
  }

  push(item: T): void {
    this.#items.push(item);
  }

  /** The queue must not be empty. */
  peek(): T {
    return this.#items[this.#head] as T;
  }

  /** The queue must not be empty. */
  shift(): T {
    const item = this.peek();
    this.#items[this.#head++] = undefined;
    if (this.#head >= 256 && this.#head * 2 >= this.#items.length) {
      this.#items = this.#items.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }
}

export const AsyncIteratorPrototype: object = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

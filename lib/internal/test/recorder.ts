// Turns the progress of units into events. Results come out in the order of definition, whatever
// the order in which concurrent tests end.
import { type Emit, type EventData, Tally } from 'gyre:internal/test/events';
import type { Unit } from 'gyre:internal/test/unit';

interface Progress {
  announced: boolean;
  /** Children that have been dealt with, and those of them that were not filtered out. */
  passed: number;
  numbered: number;
}

export class Recorder {
  readonly tally = new Tally();
  readonly #emit: Emit;
  readonly #progress = new Map<Unit, Progress>();

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  #identity(unit: Unit): EventData {
    const { name, id: testId, parent, tags, place } = unit;
    return {
      name,
      nesting: unit.lineage().length - 1,
      testId,
      parentId: parent?.id,
      tags: [...tags],
      ...place,
    };
  }

  note(type: string, unit: Unit, extra: EventData = { type: unit.kind }): void {
    this.#emit(type, { ...this.#identity(unit), ...extra });
  }

  #result(unit: Unit, testNumber: number): EventData {
    const { duration, kind, failure, skip, todo, expectation } = unit;
    const details = { duration_ms: duration, type: kind, ...(failure && { error: failure }) };
    const mark = skip
      ? { skip }
      : todo
        ? { todo }
        : expectation && kind === 'test'
          ? { expectFailure: expectation.label }
          : {};
    return { ...this.#identity(unit), testNumber, details, ...mark };
  }

  ended(unit: Unit): void {
    if (unit.state === 'done') {
      const { details, ...result } = this.#result(
        unit,
        (unit.parent?.children.indexOf(unit) ?? 0) + 1,
      );
      this.#emit('test:complete', {
        ...result,
        details: details && { ...details, passed: !unit.failure },
      });
    }
    this.#advance(unit.session.root);
  }

  #progressOf(unit: Unit): Progress {
    return this.#progress.getOrInsertComputed(unit, () => ({
      announced: false,
      passed: 0,
      numbered: 0,
    }));
  }

  /** Reports all that it can of a unit's children, and says whether that was all of them. */
  #advance(unit: Unit): boolean {
    const progress = this.#progressOf(unit);
    for (; progress.passed < unit.children.length; progress.passed++) {
      const child = unit.children[progress.passed];
      if (child.state === 'filtered') continue;
      if (!this.#advance(child) || child.state !== 'done') return false;
      this.#report(child, ++progress.numbered);
    }
    return true;
  }

  #report(unit: Unit, testNumber: number): void {
    for (const each of unit.lineage()) {
      const progress = this.#progressOf(each);
      if (!progress.announced) this.note('test:start', each, {});
      progress.announced = true;
    }
    const result = this.#result(unit, testNumber);
    const { nesting = 0 } = result;
    const count = this.#progressOf(unit).numbered;
    if (count > 0) this.#emit('test:plan', { nesting: nesting + 1, count, ...unit.place });
    this.tally.add(result);
    this.#emit(unit.failure ? 'test:fail' : 'test:pass', result);
    for (const message of unit.diagnostics)
      this.#emit('test:diagnostic', { nesting, message, level: 'info', ...unit.place });
    this.#progress.delete(unit);
  }
}

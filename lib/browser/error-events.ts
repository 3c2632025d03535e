// The events that tell of an exception and of a rejection.
import { errors } from 'gyre:internal/errors';
import { Event, type EventInit } from 'gyre:web/event';
import { defineInterface, isObject } from 'gyre:web/idl';

interface ErrorDetails {
  message: string;
  filename: string;
  lineno: number;
  colno: number;
  error: unknown;
}

export class ErrorEvent extends Event {
  readonly #details: ErrorDetails;

  constructor(type: string, init: (EventInit & Partial<ErrorDetails>) | undefined = undefined) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    super(type, init);
    const { message = '', filename = '', lineno = 0, colno = 0, error } = init ?? {};
    this.#details = {
      message: `${message}`,
      filename: `${filename}`,
      lineno: lineno >>> 0,
      colno: colno >>> 0,
      error,
    };
  }

  get message(): string {
    return this.#details.message;
  }

  get filename(): string {
    return this.#details.filename;
  }

  get lineno(): number {
    return this.#details.lineno;
  }

  get colno(): number {
    return this.#details.colno;
  }

  get error(): unknown {
    return this.#details.error;
  }
}
defineInterface(ErrorEvent);

export class PromiseRejectionEvent extends Event {
  readonly #promise: object;
  readonly #reason: unknown;

  constructor(type: string, init: EventInit & { promise: object; reason?: unknown }) {
    super(type, init);
    const promise = init?.promise;
    if (!isObject(promise)) throw errors.ERR_INVALID_ARG_TYPE('init.promise', 'Promise', promise);
    this.#promise = promise;
    this.#reason = init.reason;
  }

  get promise(): object {
    return this.#promise;
  }

  get reason(): unknown {
    return this.#reason;
  }
}
defineInterface(PromiseRejectionEvent);

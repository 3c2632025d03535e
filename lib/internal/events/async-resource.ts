// EventEmitterAsyncResource: an emitter whose listeners run in the context it was made in.
import * as check from 'gyre:internal/check';
import { type EmitterOptions, EventEmitter, type EventName } from 'gyre:internal/events/emitter';
import asyncHooks from 'gyre:node/async_hooks';

interface Options extends EmitterOptions {
  name?: string;
  triggerAsyncId?: number;
  requireManualDestroy?: boolean;
}

class EventEmitterReferencingAsyncResource extends asyncHooks.AsyncResource {
  readonly #emitter: EventEmitter;

  constructor(emitter: EventEmitter, name: string, options: Options | undefined) {
    super(name, options);
    this.#emitter = emitter;
  }

  get eventEmitter(): EventEmitter {
    return this.#emitter;
  }
}

export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: EventEmitterReferencingAsyncResource;

  constructor(given?: Options | string) {
    const options = typeof given === 'string' ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource) check.string('options.name', options?.name);
    super(options);
    const name = options?.name || new.target.name;
    this.#resource = new EventEmitterReferencingAsyncResource(this, name, options);
  }

  override emit(name: EventName, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(() => super.emit(name, ...args));
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): EventEmitterReferencingAsyncResource {
    return this.#resource;
  }
}

// The JavaScript end of one call that runs in the pool.
import {
  type AsyncContext,
  created,
  currentContext,
  destroyed,
  type Resource,
} from 'gyre:internal/context';

/** `native.stat(path, new Request('FSREQCALLBACK', (error, stats) => ...))` */
export class Request<T> implements Resource {
  asyncContext: AsyncContext = currentContext();
  /** Its name in async_hooks. */
  readonly type: string;
  readonly settle: (error: Error | null, value: T) => void;

  constructor(type: string, settle: (error: Error | null, value: T) => void) {
    this.type = type;
    this.settle = settle;
    created(this, type);
  }
}

/** `await promised('FSREQPROMISE', (request) => native.stat(path, request))` */
export function promised<T>(type: string, start: (request: Request<T>) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    start(new Request(type, (error, value) => (error === null ? resolve(value) : reject(error))));
  });
}

/** What the engine dispatches when the call has finished. */
export function settleRequest(this: Request<unknown>, error: Error | null, value: unknown): void {
  const { settle } = this;
  try {
    settle(error, value);
  } finally {
    destroyed(this);
  }
}

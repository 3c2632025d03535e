// Completes a request from within a callback of the handle that it was made on.
import { destroyed, runInScope } from 'gyre:internal/context';
import type { Request } from 'gyre:internal/request';

export function settle<T>(request: Request<T>, value: T): void {
  try {
    runInScope(request, request.settle, request, null, value);
  } finally {
    destroyed(request);
  }
}

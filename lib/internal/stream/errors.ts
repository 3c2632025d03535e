// The errors of streams, which sockets, files and HTTP messages throw too.
import { defineErrors } from 'gyre:internal/errors';

export const streamErrors = defineErrors({
  ERR_STREAM_ALREADY_FINISHED: [
    Error,
    (method: string) => `Cannot call ${method} after a stream was finished`,
  ],
  ERR_STREAM_CANNOT_PIPE: [Error, 'Cannot pipe, not readable'],
  ERR_STREAM_DESTROYED: [
    Error,
    (method: string) => `Cannot call ${method} after a stream was destroyed`,
  ],
  ERR_STREAM_NULL_VALUES: [TypeError, 'May not write null values to stream'],
  ERR_STREAM_PREMATURE_CLOSE: [Error, 'Premature close'],
  ERR_STREAM_PUSH_AFTER_EOF: [Error, 'stream.push() after EOF'],
  ERR_STREAM_UNABLE_TO_PIPE: [Error, 'Cannot pipe to a closed or destroyed stream'],
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: [Error, 'stream.unshift() after end event'],
  ERR_STREAM_WRITE_AFTER_END: [Error, 'write after end'],
});

/** One error that loses neither: `later` struck while `earlier` was being dealt with. */
export function bothErrors(later: unknown, earlier: unknown): unknown {
  if (!later || !earlier || later === earlier) return later || earlier;
  const { errors, message, code } = earlier as Partial<AggregateError> & { code?: string };
  if (!Array.isArray(errors)) {
    return Object.assign(new AggregateError([earlier, later], message), { code });
  }
  errors.push(later);
  return earlier;
}

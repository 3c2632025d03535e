// worker_threads.receiveMessageOnPort().
import { findBroadcastHandle } from 'gyre:internal/messaging/broadcast';
import { handleOf, isMessagePort } from 'gyre:internal/messaging/port';
import { idlErrors } from 'gyre:web/idl';

export function receiveMessageOnPort(port: unknown): { message: unknown } | undefined {
  const handle = isMessagePort(port) ? handleOf(port) : findBroadcastHandle(port);
  if (handle !== undefined) return handle.receive();
  throw idlErrors.ERR_INVALID_ARG_TYPE('The "port" argument must be a MessagePort instance');
}

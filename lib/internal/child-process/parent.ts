// In a child that was given an IPC channel, joins `process` to it.
import { attach } from 'gyre:internal/child-process/ipc';
import { PipeHandle } from 'gyre:internal/net/socket-handle';
import { process } from 'gyre:internal/process/process';
import * as native from 'gyre:native/process';

/** This process's own children must not take the channel for theirs. */
function takeVariable(name: string): string | undefined {
  const value = native.getVariable(name);
  native.removeVariable(name);
  return value;
}

export function connectToParent(): void {
  const fd = Number.parseInt(takeVariable('NODE_CHANNEL_FD') ?? '', 10);
  const isAdvanced = takeVariable('NODE_CHANNEL_SERIALIZATION_MODE') === 'advanced';
  const handle = new PipeHandle();
  if (!(fd >= 0 && fd < 2 ** 31) || handle.open(fd, { ipc: true })) return;
  native.closeOnExec(fd);
  const control = attach(process, handle, isAdvanced ? 'advanced' : 'json', () => {});

  // The channel keeps the process alive only while the program listens to it.
  const isOurs = (event: unknown): boolean => event === 'message' || event === 'disconnect';
  handle.unref();
  process.on('newListener', (event: unknown) => isOurs(event) && control.refCounted());
  process.on('removeListener', (event: unknown) => isOurs(event) && control.unrefCounted());
}

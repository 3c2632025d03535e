// Sends a stream to another thread, as the Streams Standard says: the stream stays where it is, and
// is piped through a channel to or from a new one at the far end.
import { type NativePort, PortHandle } from 'gyre:internal/messaging/port-handle';
import * as native from 'gyre:native/messaging';
import { ReadableStream, WritableStream } from 'web-streams-polyfill';

type Note = [type: 'chunk' | 'pull' | 'close' | 'error', value?: unknown];

/** The end that the program holds keeps its loop alive while a read or a write waits. */
function connect(port: NativePort, hear: (note: Note) => void): PortHandle {
  const handle = new PortHandle(port, {
    onMessage: (note) => hear(note as Note),
    onMessageError(error) {
      hear(['error', error]);
      conclude(handle, ['error', error]);
    },
    onClose: () => hear(['error', new TypeError('The other end of the stream has gone')]),
  });
  handle.start();
  return handle;
}

/** What cannot be cloned is an error for both ends. */
function tell(handle: PortHandle, note: Note): void {
  try {
    handle.post(note, undefined);
  } catch (error) {
    handle.post(['error', error], undefined);
    handle.close();
    throw error;
  }
}

function conclude(handle: PortHandle, note: Note): void {
  tell(handle, note);
  handle.close();
}

export function readableFrom(port: NativePort, holdsLoop = true): ReadableStream {
  let controller: { enqueue(chunk: unknown): void; close(): void; error(error: unknown): void };
  const handle = connect(port, ([type, value]) => {
    handle.reference(false);
    if (handle.state === 'closed' && ended) return;
    if (type === 'chunk') {
      if (!ended) controller.enqueue(value);
      return;
    }
    if (type === 'error') controller.error(value);
    else if (!ended) controller.close();
    ended = true;
    handle.close();
  });
  let ended = false;
  return new ReadableStream(
    {
      start(given) {
        controller = given;
      },
      pull() {
        handle.reference(holdsLoop);
        tell(handle, ['pull']);
      },
      cancel(reason) {
        ended = true;
        conclude(handle, ['error', reason]);
      },
    },
    { highWaterMark: 0 },
  );
}

export function writableFrom(port: NativePort, holdsLoop = true): WritableStream {
  let controller: { error(error: unknown): void };
  let wanted = Promise.withResolvers<void>();
  const handle = connect(port, ([type, value]) => {
    if (type === 'error') {
      controller.error(value);
      handle.close();
    }
    wanted.resolve();
  });
  return new WritableStream({
    start(given) {
      controller = given;
    },
    async write(chunk) {
      handle.reference(holdsLoop);
      await wanted.promise;
      handle.reference(false);
      wanted = Promise.withResolvers();
      tell(handle, ['chunk', chunk]);
    },
    close: () => conclude(handle, ['close']),
    abort: (reason) => conclude(handle, ['error', reason]),
  });
}

function ignore(): void {}

export function sendReadable(stream: ReadableStream): NativePort {
  const [near, far] = native.makeChannel();
  stream.pipeTo(writableFrom(near, false)).catch(ignore);
  return far;
}

export function sendWritable(stream: WritableStream): NativePort {
  const [near, far] = native.makeChannel();
  readableFrom(near, false).pipeTo(stream).catch(ignore);
  return far;
}

// filehandle.readableWebStream()
import { errors } from 'gyre:internal/errors';
import type { FileHandle } from 'gyre:internal/fs/file-handle';
import * as given from 'gyre:internal/fs/given';
import { type ReadableByteStreamController, ReadableStream } from 'gyre:web/streams/standard';

const CHUNK_SIZE = 64 * 1024;
const streamed = new WeakSet<FileHandle>();

export function readableWebStream(handle: FileHandle, options: unknown): object {
  if (handle.fd === -1) throw errors.ERR_INVALID_STATE('The FileHandle is closed');
  if (streamed.has(handle)) throw errors.ERR_INVALID_STATE('The FileHandle is locked');
  const autoClose = given.switched(given.settings(options), 'autoClose', false);
  streamed.add(handle);

  let open = true;
  async function finish(): Promise<void> {
    open = false;
    if (autoClose) await handle.close();
  }
  function end(controller: ReadableByteStreamController): void {
    controller.close();
    controller.byobRequest?.respond(0);
  }

  return new ReadableStream({
    type: 'bytes',
    autoAllocateChunkSize: CHUNK_SIZE,
    start(controller: ReadableByteStreamController): void {
      handle.once('close', () => {
        if (open) end(controller);
        open = false;
      });
    },
    async pull(controller: ReadableByteStreamController): Promise<void> {
      const request = controller.byobRequest;
      if (request === null) return;
      const { bytesRead } = await handle.read(request.view).catch(async (error) => {
        await finish();
        throw error;
      });
      if (!open) return;
      if (bytesRead !== 0) return request.respond(bytesRead as number);
      await finish();
      end(controller);
    },
    cancel: finish,
  });
}

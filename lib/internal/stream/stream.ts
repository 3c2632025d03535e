// Stream, the base class. Packages older than Readable still build on it and on its pipe().
import { callable } from 'gyre:internal/callable';
import {
  type EmitterOptions,
  EventEmitter,
  type EventName,
  type Listener,
} from 'gyre:internal/events/emitter';

/** What pipe() needs of its target, which may come from any package. */
export interface Destination extends EventEmitter {
  writable?: boolean;
  writableNeedDrain?: boolean;
  /** The process's own output, which no pipe may end. */
  _isStdio?: boolean;
  write(chunk: unknown): boolean;
  end(): unknown;
  destroy?(error?: unknown): unknown;
}

export interface PipeOptions {
  end?: boolean;
}

interface OldSource extends EventEmitter {
  readable?: boolean;
  pause?(): void;
  resume?(): void;
}

/** Puts a listener first, also on an emitter from before prependListener(). */
export function listenFirst(emitter: EventEmitter, name: EventName, listener: Listener): void {
  if (typeof emitter.prependListener === 'function') {
    emitter.prependListener(name, listener);
    return;
  }
  const table = emitter._events;
  const entry = table?.[name];
  if (table && entry) table[name] = [listener, entry].flat();
  else emitter.on(name, listener);
}

function pipeOldStyle(source: OldSource, target: Destination, ends: boolean): void {
  const links: [EventEmitter, EventName, Listener][] = [];
  function link(emitter: EventEmitter, name: EventName, listener: Listener): void {
    links.push([emitter, name, listener]);
    if (name === 'error') listenFirst(emitter, name, listener);
    else emitter.on(name, listener);
  }
  function unlink(): void {
    for (const [emitter, name, listener] of links) emitter.removeListener(name, listener);
  }

  link(source, 'data', (chunk: unknown) => {
    if (target.writable && target.write(chunk) === false) source.pause?.();
  });
  link(target, 'drain', () => {
    if (source.readable) source.resume?.();
  });
  if (ends) {
    let told = false;
    const tellOnce = (tell: () => unknown) => () => {
      if (told) return;
      told = true;
      tell();
    };
    link(
      source,
      'end',
      tellOnce(() => target.end()),
    );
    link(
      source,
      'close',
      tellOnce(() => target.destroy?.()),
    );
  }
  for (const emitter of [source, target]) {
    link(emitter, 'error', (error: unknown) => {
      unlink();
      if (emitter.listenerCount?.('error') === 0) emitter.emit('error', error);
    });
    link(emitter, 'close', unlink);
  }
  link(source, 'end', unlink);
  target.emit('pipe', source);
}

class Shape extends EventEmitter {
  pipe<T extends Destination>(target: T, options?: PipeOptions): T {
    pipeOldStyle(this, target, !target._isStdio && options?.end !== false);
    return target;
  }
}

export type Stream = Shape;
export const Stream = callable(Shape, function Stream(options?: EmitterOptions | null) {
  EventEmitter.call(this, options);
});

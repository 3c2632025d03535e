// emitKeypressEvents(): makes a stream emit 'keypress' for what is typed into it.
import { StringDecoder } from 'gyre:internal/buffer/string-decoder';
import type { EventEmitter, EventName } from 'gyre:internal/events/emitter';
import { describeKey, ESC, isUnfinished } from 'gyre:internal/readline/keys';
import { clearTimeout, setTimeout } from 'gyre:internal/timers/timeout';

/** Milliseconds after which a lone escape is taken for the Escape key. */
export const ESCAPE_CODE_TIMEOUT = 500;

interface Typist {
  escapeCodeTimeout?: number;
  /** False for all but the last character of a paste, whose tabs are text. */
  isCompletionEnabled?: boolean;
}

/** A stream has one decoder for life, so that a character split across two interfaces survives. */
const typists = new WeakMap<EventEmitter, Typist>();

export function emitKeypressEvents(stream: EventEmitter, typist: Typist = {}): void {
  const known = typists.has(stream);
  typists.set(stream, typist);
  if (known) return;
  const decoder = new StringDecoder('utf8');
  let sequence = '';
  let timer: ReturnType<typeof setTimeout> | undefined;

  function press(): void {
    const key = describeKey(sequence);
    const text = sequence[0] === ESC ? undefined : sequence;
    sequence = '';
    stream.emit('keypress', text, key);
  }

  function onData(chunk: string | Uint8Array): void {
    if (stream.listenerCount('keypress') === 0) {
      stream.removeListener('data', onData);
      stream.on('newListener', onNewListener);
      return;
    }
    const characters = [...decoder.write(chunk)];
    if (characters.length === 0) return;
    clearTimeout(timer);
    const current = typists.get(stream) as Typist;
    for (const [index, character] of characters.entries()) {
      current.isCompletionEnabled = index === characters.length - 1;
      sequence += character;
      if (!isUnfinished(sequence)) press();
    }
    if (sequence.endsWith(ESC))
      timer = setTimeout(press, current.escapeCodeTimeout ?? ESCAPE_CODE_TIMEOUT);
  }

  function onNewListener(name: EventName): void {
    if (name !== 'keypress') return;
    stream.removeListener('newListener', onNewListener);
    stream.on('data', onData);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', onData);
  else stream.on('newListener', onNewListener);
}

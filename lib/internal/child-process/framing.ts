// Messages as bytes on an IPC channel, in Node's two formats: lines of JSON, and V8's serialization
// after a 32-bit length.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { Serialization } from 'gyre:internal/child-process/command';
import { lazy } from 'gyre:internal/lazy';

const v8 = lazy(() => import('gyre:node/v8'));

/** In bytes. A peer that sends more without ending a message is cut off. */
const LONGEST_MESSAGE = 2 ** 30;
const NEWLINE = 0x0a;
const HEADER_SIZE = 4;

export interface Framing {
  encode(message: unknown): string | Buffer;
  /** Yields the messages that these bytes complete, and throws at one that makes no sense. */
  decode(bytes: Buffer): Iterable<unknown>;
}

/** The start of a message whose end has yet to come. */
class Backlog {
  #pieces: Buffer[] = [];
  size = 0;

  add(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.size += bytes.length;
    if (this.size > LONGEST_MESSAGE)
      throw new RangeError(`it is over ${LONGEST_MESSAGE} bytes long`);
    this.#pieces.push(bytes);
  }

  /** Empties it. */
  followedBy(bytes: Buffer): Buffer {
    if (this.size === 0) return bytes;
    const whole = Buffer.concat([...this.#pieces, bytes]);
    this.#pieces = [];
    this.size = 0;
    return whole;
  }
}

class JsonLines implements Framing {
  readonly #backlog = new Backlog();

  encode(message: unknown): string {
    return `${JSON.stringify(message)}\n`;
  }

  *decode(bytes: Buffer): Iterable<unknown> {
    const end = bytes.lastIndexOf(NEWLINE);
    if (end >= 0) {
      const lines = this.#backlog.followedBy(bytes.subarray(0, end)).toString().split('\n');
      for (const line of lines) yield JSON.parse(line);
    }
    this.#backlog.add(bytes.subarray(end + 1));
  }
}

class Serialized implements Framing {
  readonly #backlog = new Backlog();
  /** What the backlog must reach before it is worth looking at. */
  #needed = HEADER_SIZE;

  encode(message: unknown): Buffer {
    const body = v8().default.serialize(message);
    const frame = Buffer.allocUnsafe(HEADER_SIZE + body.length);
    frame.writeUInt32BE(body.length);
    frame.set(body, HEADER_SIZE);
    return frame;
  }

  *decode(bytes: Buffer): Iterable<unknown> {
    let rest =
      this.#backlog.size + bytes.length < this.#needed ? bytes : this.#backlog.followedBy(bytes);
    while (this.#backlog.size === 0) {
      this.#needed = HEADER_SIZE + (rest.length < HEADER_SIZE ? 0 : rest.readUInt32BE(0));
      if (this.#needed > LONGEST_MESSAGE)
        throw new RangeError(`it is over ${LONGEST_MESSAGE} bytes long`);
      if (rest.length < this.#needed) break;
      yield v8().default.deserialize(rest.subarray(HEADER_SIZE, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    this.#backlog.add(rest);
  }
}

export function makeFraming(serialization: Serialization): Framing {
  return serialization === 'advanced' ? new Serialized() : new JsonLines();
}

// Cuts text that arrives in pieces into lines.
import { StringDecoder } from 'gyre:internal/buffer/string-decoder';

const RARE_ENDING = /[\r\u2028\u2029]/;
export const LINE_ENDING = /\r\n|[\n\r\u2028\u2029]/;

export class LineSplitter {
  readonly #decoder = new StringDecoder('utf8');
  #unfinished = '';
  #returnAt: number | undefined;

  /** A carriage return has ended a line, and a line feed may yet belong to it. */
  noteReturn(): void {
    this.#returnAt = Date.now();
  }

  /** Whether a line feed now would complete a CRLF. Asking forgets the carriage return. */
  followsReturn(crlfDelay: number): boolean {
    const returnAt = this.#returnAt;
    this.#returnAt = undefined;
    return returnAt !== undefined && Date.now() - returnAt <= crlfDelay;
  }

  /** The lines that this piece completes. */
  feed(piece: string | Uint8Array, crlfDelay: number): string[] {
    let text = this.#decoder.write(piece);
    if (text === '') return [];
    if (this.followsReturn(crlfDelay) && text[0] === '\n') text = text.slice(1);
    if (text.endsWith('\r')) this.noteReturn();
    const lines = RARE_ENDING.test(text) ? text.split(LINE_ENDING) : text.split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() as string;
    return lines;
  }

  /** What is left when the input ends. */
  rest(): string {
    const rest = this.#unfinished + this.#decoder.end();
    this.#unfinished = '';
    return rest;
  }
}

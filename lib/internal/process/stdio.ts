// process.stdin, stdout and stderr, which are made on first use. Until then text goes straight to
// the descriptor, so a program that only logs never loads a stream.
import { lazy } from 'gyre:internal/lazy';
import { type Input, type Output, process } from 'gyre:internal/process/object';
import * as native from 'gyre:native/process';

const streams = lazy(() => import('gyre:internal/process/stdio-streams'));

type OutputDescriptor = 1 | 2;
export type StdioKind = ReturnType<typeof native.stdioKind>;

const NAMES = ['stdin', 'stdout', 'stderr'] as const;
const made: (Input | Output | undefined)[] = [undefined, undefined, undefined];
const kinds: (StdioKind | undefined)[] = [undefined, undefined, undefined];

type Diversion = (fd: number, data: string | Uint8Array) => void;

/** Takes all that the program writes through console, process.stdout and process.stderr. */
let diversion: Diversion | undefined;

export function divertOutput(to: Diversion): void {
  diversion = to;
}

function makeStream(fd: number): Input | Output {
  if (fd === 0) return streams().makeInput(fd, kindOf(fd));
  const stream = streams().makeOutput(fd, kindOf(fd));
  return diversion === undefined ? stream : streams().diverted(stream, fd, diversion);
}

function kindOf(fd: number): StdioKind {
  kinds[fd] ??= native.stdioKind(fd);
  return kinds[fd];
}

const getters = NAMES.map((name, fd) => {
  function get(): Input | Output {
    made[fd] ??= makeStream(fd);
    return made[fd];
  }
  Object.defineProperty(process, name, { get, enumerable: true, configurable: true });
  return get;
});

export function isTerminal(fd: number): boolean {
  return kindOf(fd) === 'tty';
}

/** True until the program reads or redefines the stream's property. */
export function isDirect(fd: OutputDescriptor): boolean {
  return (
    made[fd] === undefined &&
    Object.getOwnPropertyDescriptor(process, NAMES[fd])?.get === getters[fd]
  );
}

/** False if the text must go through the stream, which is also what reports a failure. */
export function writeDirect(fd: OutputDescriptor, text: string): boolean {
  if (!isDirect(fd)) return false;
  if (diversion !== undefined) {
    diversion(fd, text);
    return true;
  }
  let unsent: ArrayBuffer | undefined;
  try {
    unsent = native.writeText(fd, text, kindOf(fd) === 'pipe');
  } catch {
    return false;
  }
  if (unsent !== undefined) streams().writeIgnoringErrors(getters[fd]() as Output, unsent);
  return true;
}

/** Writes out whatever waits for a full pipe. The streams are of no use afterwards. */
export function flushOutput(): void {
  if (made[1] !== undefined || made[2] !== undefined) streams().flushPipes();
}

/** For the runtime's last words, which no change to process.stderr can divert. */
export function printError(text: string): void {
  try {
    native.writeText(2, text, false);
  } catch {
    // There is nowhere left to report that.
  }
}

// The global console. Until a program touches process.stdout, its lines go straight to the
// descriptor and no stream is made.
import * as check from 'gyre:internal/check';
import { becomeConsole, Console } from 'gyre:internal/console/console';
import type { ConsoleMethods } from 'gyre:internal/console/methods';
import { type Output, type Sink, StreamOutput } from 'gyre:internal/console/output';
import { once } from 'gyre:internal/lazy';
import { process } from 'gyre:internal/process/process';
import { isDirect, isTerminal, writeDirect } from 'gyre:internal/process/stdio';
import { wantsColor } from 'gyre:internal/util/color-support';
import type { InspectOptions } from 'gyre:internal/util/inspect/options';

class StandardOutput implements Output {
  readonly #descriptor: 1 | 2;
  #streamed: StreamOutput | undefined;
  readonly #mayBeColored = once(() => isTerminal(this.#descriptor) || wantsColor(undefined));

  constructor(descriptor: 1 | 2) {
    this.#descriptor = descriptor;
  }

  #throughStream(): StreamOutput {
    this.#streamed ??= new StreamOutput(this.#descriptor === 1 ? process.stdout : process.stderr);
    return this.#streamed;
  }

  get stream(): Sink {
    return this.#throughStream().stream;
  }

  set stream(stream: Sink) {
    this.#streamed = new StreamOutput(stream);
  }

  style(): InspectOptions | undefined {
    const plain = !this.#streamed && isDirect(this.#descriptor) && !this.#mayBeColored();
    return plain ? undefined : this.#throughStream().style();
  }

  write(text: string): void {
    if (this.#streamed || !writeDirect(this.#descriptor, text)) this.#throughStream().write(text);
  }
}

/** These speak to an inspector, and do nothing in Node either unless one is attached. */
const inspectorMethods = {
  profile(_label?: string): void {},
  profileEnd(_label?: string): void {},
  timeStamp(_label?: string): void {},
  context: (): ConsoleMethods => ({ ...console }),
  createTask: (_name: string) => ({ run: (task: () => unknown) => check.func('task', task)() }),
};

// The Console standard asks for an empty object between the namespace and Object.prototype.
export const console: ConsoleMethods & { Console: typeof Console } = Object.create({});

Object.assign(
  console,
  becomeConsole(console, new StandardOutput(1), new StandardOutput(2)),
  { Console },
  inspectorMethods,
);
Object.defineProperty(console, Symbol.toStringTag, { value: 'console', configurable: true });

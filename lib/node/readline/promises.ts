// node:readline/promises
import { Readline } from 'gyre:internal/readline/cursor';
import {
  Interface as CallbackInterface,
  type InterfaceArguments,
  promiseAnswer,
} from 'gyre:internal/readline/interface';
import type { AbortSignal } from 'gyre:web/abort';

class Interface extends CallbackInterface {
  override question(query: string, options?: { signal?: AbortSignal }): Promise<string> {
    return promiseAnswer.call(this, query, options);
  }
}

export default {
  Interface,
  Readline,
  createInterface: (...args: InterfaceArguments): Interface => new Interface(...args),
};

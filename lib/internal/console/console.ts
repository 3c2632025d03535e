// The Console class, over streams that a program chooses.
import * as check from 'gyre:internal/check';
import { type ConsoleMethods, consoleMethods, exposeStreams } from 'gyre:internal/console/methods';
import { type Output, type Sink, StreamOutput } from 'gyre:internal/console/output';
import { defineErrors, errors } from 'gyre:internal/errors';
import type { InspectOptions } from 'gyre:internal/util/inspect/options';

interface Options {
  stdout: Sink;
  stderr?: Sink;
  ignoreErrors?: boolean;
  colorMode?: boolean | 'auto';
  inspectOptions?: InspectOptions | Map<Sink, InspectOptions>;
  groupIndentation?: number;
}

const { ERR_CONSOLE_WRITABLE_STREAM } = defineErrors({
  ERR_CONSOLE_WRITABLE_STREAM: [
    TypeError,
    (name: string) => `Console expects a writable stream instance for ${name}`,
  ],
});

type Method = (...args: unknown[]) => void;
const behaviours = new WeakMap<object, Record<string, Method>>();

function outputTo(name: string, stream: Sink | undefined, options: Options): Output {
  if (typeof stream?.write !== 'function') throw ERR_CONSOLE_WRITABLE_STREAM(name);
  const { ignoreErrors = true, colorMode = 'auto', inspectOptions } = options;
  check.oneOf('colorMode', colorMode, ['auto', true, false]);
  if (inspectOptions !== undefined) check.object('options.inspectOptions', inspectOptions);
  const style = inspectOptions instanceof Map ? inspectOptions.get(stream) : inspectOptions;
  if (style?.colors !== undefined && options.colorMode !== undefined) {
    throw errors.ERR_INCOMPATIBLE_OPTION_PAIR('options.inspectOptions.color', 'colorMode');
  }
  return new StreamOutput(stream, ignoreErrors, colorMode, style);
}

/** Gives `target` the behaviour behind Console.prototype, and returns that. */
export function becomeConsole(
  target: object,
  out: Output,
  err: Output,
  groupWidth = 2,
): ConsoleMethods {
  const methods = consoleMethods(target as ConsoleMethods, out, err, groupWidth);
  behaviours.set(target, methods as unknown as Record<string, Method>);
  exposeStreams(target, out, err);
  return methods;
}

export function Console(
  this: unknown,
  first: Options | Sink,
  stderr?: Sink,
  ignoreErrors?: boolean,
): object {
  if (!Object.prototype.isPrototypeOf.call(Console.prototype, this as object)) {
    return Reflect.construct(Console, arguments);
  }
  const self = this as Record<string, Method>;
  const positional = !first || typeof (first as Sink).write === 'function';
  const options = positional ? { stdout: first as Sink, stderr, ignoreErrors } : (first as Options);
  const { stdout, groupIndentation = 2 } = options;
  const out = outputTo('stdout', stdout, options);
  const err = outputTo('stderr', options.stderr === undefined ? stdout : options.stderr, options);
  const width = check.integer('groupIndentation', groupIndentation, { min: 0, max: 1000 });
  // Bound through the prototype, so that a subclass's methods win and work when detached.
  for (const name of Object.keys(becomeConsole(self, out, err, width))) {
    self[name] = Object.defineProperty(self[name].bind(self), 'name', { value: name });
  }
  return self;
}

Object.defineProperty(Console, Symbol.hasInstance, {
  value: (value: object) => behaviours.has(value),
});
Object.defineProperty(Console.prototype, Symbol.toStringTag, {
  value: 'console',
  configurable: true,
});

const METHOD_NAMES: (keyof ConsoleMethods)[] = [
  'assert',
  'clear',
  'count',
  'countReset',
  'debug',
  'dir',
  'dirxml',
  'error',
  'group',
  'groupCollapsed',
  'groupEnd',
  'info',
  'log',
  'table',
  'time',
  'timeEnd',
  'timeLog',
  'trace',
  'warn',
];

for (const name of METHOD_NAMES) {
  const forwarding = {
    [name](this: object, ...args: unknown[]): void {
      const methods = behaviours.get(this);
      if (methods === undefined) throw errors.ERR_INVALID_THIS('Console');
      methods[name](...args);
    },
  };
  Object.assign(Console.prototype, forwarding);
}

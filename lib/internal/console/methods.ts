// The methods that every console has, as closures over its two outputs.
import type { Output } from 'gyre:internal/console/output';
import { channel } from 'gyre:internal/diagnostics/channel';
import { lazy } from 'gyre:internal/lazy';
import { formatList } from 'gyre:internal/util/format';
import type { InspectOptions } from 'gyre:internal/util/inspect/options';

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const tables = lazy(() => import('gyre:internal/console/table'));
const host = lazy(() => import('gyre:internal/process/process'));

type Log = (...args: unknown[]) => void;

export interface ConsoleMethods extends Record<'log' | 'info' | 'debug' | 'warn' | 'error', Log> {
  dir(value: unknown, options?: InspectOptions): void;
  time(label?: string): void;
  timeEnd(label?: string): void;
  timeLog(label?: string, ...data: unknown[]): void;
  trace: Log;
  assert(condition?: unknown, ...data: unknown[]): void;
  clear(): void;
  count(label?: string): void;
  countReset(label?: string): void;
  group: Log;
  groupEnd(): void;
  table(data?: unknown, properties?: string[]): void;
  dirxml: Log;
  groupCollapsed: Log;
}

const channels = {
  log: channel('console.log'),
  info: channel('console.info'),
  debug: channel('console.debug'),
  warn: channel('console.warn'),
  error: channel('console.error'),
};

function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const clock = new Date(Math.round(milliseconds)).toISOString().slice(14, 23);
  const hours = Math.floor(Math.round(milliseconds) / 3_600_000);
  return hours > 0 ? `${hours}:${clock} (h:mm:ss.mmm)` : `${clock.replace(/^0/, '')} (m:ss.mmm)`;
}

function warn(message: string): void {
  host().process.emitWarning(message);
}

/** Methods that print through another look it up on `self`, since programs replace `log` alone. */
export function consoleMethods(
  self: ConsoleMethods,
  out: Output,
  err: Output,
  groupWidth: number,
): ConsoleMethods {
  const counts = new Map<string, number>();
  const starts = new Map<string, bigint>();
  let margin = '';

  function print(output: Output, text: string): void {
    output.write(
      margin === '' ? `${text}\n` : `${margin}${text.replaceAll('\n', `\n${margin}`)}\n`,
    );
  }

  function log(level: keyof typeof channels, output: Output, args: unknown[]): void {
    if (channels[level].hasSubscribers) channels[level].publish(args);
    const only = args[0];
    print(
      output,
      args.length === 1 && typeof only === 'string' ? only : formatList(output.style(), args),
    );
  }

  function logTime(method: string, label: string, data: unknown[]): void {
    const start = starts.get(label);
    if (start === undefined) warn(`No such label '${label}' for console.${method}()`);
    else
      self.log(
        '%s: %s',
        label,
        duration(Number(host().process.hrtime.bigint() - start) / 1e6),
        ...data,
      );
  }

  function openGroup(label: unknown[]): void {
    if (label.length > 0) self.log(...label);
    margin += ' '.repeat(groupWidth);
  }

  const methods: ConsoleMethods = {
    log: (...args) => log('log', out, args),
    info: (...args) => log('info', out, args),
    debug: (...args) => log('debug', out, args),
    warn: (...args) => log('warn', err, args),
    error: (...args) => log('error', err, args),
    dir(value, options) {
      print(out, inspection().inspect(value, { customInspect: false, ...out.style(), ...options }));
    },
    time(label = 'default') {
      if (starts.has(`${label}`)) warn(`Label '${label}' already exists for console.time()`);
      else starts.set(`${label}`, host().process.hrtime.bigint());
    },
    timeEnd(label = 'default') {
      logTime('timeEnd', `${label}`, []);
      starts.delete(`${label}`);
    },
    timeLog: (label = 'default', ...data) => logTime('timeLog', `${label}`, data),
    trace(...args) {
      const holder = { name: 'Trace', message: formatList(err.style(), args), stack: '' };
      Error.captureStackTrace(holder, methods.trace);
      // An instance's method comes here through Console.prototype.
      self.error(`${holder.stack}`.replace(/\n.*node:internal\/console\/console:.*/, ''));
    },
    assert(condition, ...data) {
      if (condition) return;
      if (typeof data[0] === 'string') self.warn(`Assertion failed: ${data[0]}`, ...data.slice(1));
      else self.warn('Assertion failed', ...data);
    },
    clear() {
      if (!out.stream.isTTY || host().process.env.TERM === 'dumb') return;
      out.stream.write('\x1b[1;1H');
      out.stream.write('\x1b[0J');
    },
    count(label = 'default') {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      self.log(`${label}: ${count}`);
    },
    countReset(label = 'default') {
      if (!counts.delete(`${label}`)) warn(`Count for '${label}' does not exist`);
    },
    group: (...label) => openGroup(label),
    groupEnd() {
      margin = margin.slice(groupWidth);
    },
    table: (data, properties) => self.log(tables().tabulate(data, properties, out.style())),
    dirxml: (...args) => log('log', out, args),
    groupCollapsed: (...label) => openGroup(label),
  };
  return methods;
}

/** `_stdout` and `_stderr`, which loggers read and test runners replace. */
export function exposeStreams(target: object, out: Output, err: Output): void {
  for (const [name, output] of Object.entries({ _stdout: out, _stderr: err })) {
    Object.defineProperty(target, name, {
      get: () => output.stream,
      set(stream) {
        output.stream = stream;
      },
      configurable: true,
    });
  }
}

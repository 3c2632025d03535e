// Connects the reporters that the command line names to where it says they write.
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { flagValues } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/process';
import { isTerminal } from 'gyre:internal/process/stdio';
import type { Emit, TestEvent } from 'gyre:internal/test/events';
import { importFile } from 'gyre:internal/test/import';
import type { FormatMaker } from 'gyre:internal/test/reporters/format';
import { specFormat } from 'gyre:internal/test/reporters/spec';
import { writeReport } from 'gyre:internal/test/wire';
import { reportUncaught } from 'gyre:internal/uncaught';
import { wantsColor } from 'gyre:internal/util/color-support';

const fs = lazy(() => import('gyre:node/fs'));
const stream = lazy(() => import('gyre:node/stream'));
const composing = lazy(() => import('gyre:internal/stream/compose'));
const dot = lazy(() => import('gyre:internal/test/reporters/dot'));
const junit = lazy(() => import('gyre:internal/test/reporters/junit'));
const tap = lazy(() => import('gyre:internal/test/reporters/tap'));

type Write = (text: string) => void;
interface Reporter {
  take(event: TestEvent): void;
  end(): void;
}

const FORMATS = new Map<string, FormatMaker>([
  ['spec', specFormat],
  ['dot', (colors) => dot().dotFormat(colors)],
  ['junit', () => junit().junitFormat()],
  ['tap', () => tap().tapFormat()],
]);

function writerTo(destination: string): Write {
  if (destination === 'stdout') return writeReport;
  if (destination === 'stderr') return (text) => process.stderr.write(text);
  const { openSync, writeFileSync } = fs().default;
  const file = openSync(destination, 'w');
  return (text) => writeFileSync(file, text);
}

/** A module whose default export is a generator function, a stream, or a class of streams. */
function customReporter(specifier: string, write: Write): Reporter {
  const { Readable } = stream().default;
  const { compose } = composing();
  const events = new Readable({ objectMode: true, read() {} });
  async function connect(): Promise<void> {
    const exported = (await importFile(specifier)).default as {
      new (): object;
      prototype?: object;
    };
    const isClass = Object.hasOwn(exported?.prototype ?? {}, 'constructor');
    for await (const text of compose(events, isClass ? new exported() : exported))
      write(text as string);
  }
  connect().catch((error) => reportUncaught(error));
  return { take: (event) => events.push(event), end: () => events.push(null) };
}

function reporterFor(name: string, destination: string): Reporter {
  const write = writerTo(destination);
  const makeFormat = FORMATS.get(name);
  if (makeFormat === undefined) return customReporter(name, write);
  const format = makeFormat(
    destination === 'stdout' && wantsColor(isTerminal(1) ? process.stdout : undefined),
  );
  const put = (text: string): void => void (text !== '' && write(text));
  return { take: (event) => put(format.take(event)), end: () => put(format.end()) };
}

export function reportersFromFlags(): { emit: Emit; end(): void } {
  const names = flagValues('--test-reporter');
  const destinations = flagValues('--test-reporter-destination');
  if (names.length === 0) names.push('spec');
  if (names.length === 1 && destinations.length === 0) destinations.push('stdout');
  if (names.length !== destinations.length) {
    throw errors.ERR_INVALID_ARG_VALUE(
      '--test-reporter',
      names,
      "must match the number of specified '--test-reporter-destination'",
    );
  }
  const reporters = names.map((name, i) => reporterFor(name, destinations[i]));
  return {
    emit(type, data) {
      for (const reporter of reporters) reporter.take({ type, data });
    },
    end() {
      for (const reporter of reporters) reporter.end();
    },
  };
}

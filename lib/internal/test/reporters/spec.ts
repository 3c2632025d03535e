// The default reporter: a tree of results, and then each failure in full.
import { relative } from 'gyre:internal/path/posix';
import { process } from 'gyre:internal/process/process';
import type { EventData } from 'gyre:internal/test/events';
import { type Format, failureText, resultLine, tinted } from 'gyre:internal/test/reporters/format';

const LEVEL_COLORS = { info: 'blue', warn: 'yellow', error: 'red' };

const marginOf = ({ nesting = 0 }: EventData): string => '  '.repeat(nesting);

export function specFormat(colors: boolean): Format {
  const cwd = process.cwd();
  const failures: string[] = [];
  /** A test gets a heading only if another starts before its result comes. */
  let unheaded: EventData | undefined;

  function noteFailure(data: EventData): void {
    if (data.details?.error?.failureType === 'subtestsFailed') return;
    const place =
      data.file === undefined
        ? ''
        : `test at ${relative(cwd, data.file)}:${data.line}:${data.column}\n`;
    failures.push(place + failureText(data, colors));
  }

  return {
    take({ type, data }) {
      switch (type) {
        case 'test:start': {
          const parent = unheaded;
          unheaded = data;
          return parent === undefined ? '' : `${marginOf(parent)}▶ ${parent.name}\n`;
        }
        case 'test:pass':
        case 'test:fail':
          unheaded = undefined;
          if (type === 'test:fail') noteFailure(data);
          return marginOf(data) + resultLine(data, colors);
        case 'test:diagnostic':
        case 'test:log':
          return `${marginOf(data)}${tinted(`ℹ ${data.message}`, LEVEL_COLORS[data.level ?? 'info'], colors)}\n`;
        case 'test:stdout':
        case 'test:stderr':
          return `${data.message}`;
      }
      return '';
    },
    end: () =>
      failures.length === 0
        ? ''
        : `\n${tinted('✖ failing tests:', 'red', colors)}\n\n${failures.join('\n')}`,
  };
}

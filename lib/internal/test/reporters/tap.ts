// The Test Anything Protocol, version 13, with each result's details as YAML.
import type { EventData, TestFailure } from 'gyre:internal/test/events';
import { causeOf, type Format, indented } from 'gyre:internal/test/reporters/format';
import { inspect } from 'gyre:internal/util/inspect';
import { isObject, type Properties } from 'gyre:internal/util/kind';
import { isError } from 'gyre:internal/util/types';

/** A name must not start a directive or a new line. */
function escaped(text: unknown): string {
  return `${text}`
    .replace(/[\\#]/g, '\\$&')
    .replace(/[\b\f\t\n\r\v]/g, (control) => inspect(control).slice(1, -1));
}

function yaml(name: string, value: unknown, above: unknown[] = []): string[] {
  if (value === undefined) return [];
  if (value === null) return [`${name}: ~`];
  if (typeof value === 'string' && value.includes('\n'))
    return [`${name}: |-`, indented(value, '  ')];
  if (above.includes(value)) return [`${name}: <Circular>`];
  if (!isObject(value) || Object.keys(value).length === 0) {
    const text = inspect(value, { breakLength: Infinity });
    return text.includes('\n') ? yaml(name, text) : [`${name}: ${text}`];
  }
  const inner = Object.entries(value).flatMap(([key, item]) => yaml(key, item, [...above, value]));
  return [`${name}:`, ...inner.map((line) => indented(line, '  '))];
}

function failureFields(failure: TestFailure): Properties {
  const { code, cause: _cause, ...circumstances } = failure;
  const cause = causeOf(failure);
  const fields = { ...circumstances, error: failure.message, code };
  if (!isError(cause)) return fields;
  const { name, stack, code: ownCode, expected, actual, operator } = cause as Error & Properties;
  const frames = `${stack}`.match(/(?<=^ {4}at ).*/gm);
  return {
    ...fields,
    code: ownCode ?? code,
    name: name === 'Error' ? undefined : name,
    ...(operator === undefined ? {} : { expected, actual, operator }),
    stack: frames ? `${frames.join('\n')}\n` : undefined,
  };
}

function resultText(data: EventData): string {
  const { name, testNumber, details, file, line, column } = data;
  const marks = { SKIP: data.skip, TODO: data.todo, 'EXPECTED FAILURE': data.expectFailure };
  const [word, reason] = Object.entries(marks).find(([, given]) => given !== undefined) ?? [];
  const directive =
    word === undefined
      ? ''
      : ` # ${word}${typeof reason === 'string' ? ` ${escaped(reason)}` : ''}`;
  const failure = details?.error;
  const fields = {
    duration_ms: details?.duration_ms,
    type: details?.type,
    ...(failure && { location: file && `${file}:${line}:${column}`, ...failureFields(failure) }),
  };
  const block = Object.entries(fields)
    .flatMap(([key, value]) => yaml(key, value))
    .join('\n')
    .trimEnd();
  return `${failure ? 'not ok' : 'ok'} ${testNumber} - ${escaped(name)}${directive}\n${indented(`---\n${block}\n...`, '  ')}`;
}

function eventText(type: string, data: EventData): string | undefined {
  switch (type) {
    case 'test:start':
      return `# Subtest: ${escaped(data.name)}`;
    case 'test:pass':
    case 'test:fail':
      return resultText(data);
    case 'test:plan':
      return `1..${data.count}`;
    case 'test:diagnostic':
    case 'test:log':
      return `# ${escaped(data.message)}`;
    case 'test:stdout':
    case 'test:stderr':
      return `# ${escaped(data.message?.replace(/\r?\n$/, ''))}`;
  }
  return undefined;
}

export function tapFormat(): Format {
  let header = 'TAP version 13\n';
  return {
    take({ type, data }) {
      const text = eventText(type, data);
      const result =
        text === undefined
          ? header
          : `${header}${indented(text, '    '.repeat(data.nesting ?? 0))}\n`;
      header = '';
      return result;
    },
    end: () => header,
  };
}

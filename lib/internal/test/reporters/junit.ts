// JUnit's XML, which can be written only once every result is known.
import { type EventData, isResult } from 'gyre:internal/test/events';
import type { Format } from 'gyre:internal/test/reporters/format';
import { inspect } from 'gyre:internal/util/inspect';
import { stripVTControlCharacters } from 'gyre:internal/util/text';
import os from 'gyre:node/os';

/** A test that has started, with the XML of what has ended inside it. */
interface Open {
  name: string;
  lines: string[];
  results: EventData[];
}

/** XML 1.0 cannot hold most control characters, even escaped. */
const legal = (text: unknown): string =>
  stripVTControlCharacters(`${text}`)
    .toWellFormed()
    .replace(/(?![\t\n\r])\p{Cc}/gu, '\ufffd');
const content = (text: unknown): string =>
  legal(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll(']]>', ']]&gt;');
const attribute = (text: unknown): string =>
  content(text).replaceAll('"', '&quot;').replaceAll('\n', '&#10;');

function element(
  tag: string,
  attributes: Record<string, unknown>,
  depth: number,
  inside: string[] = [],
): string {
  const margin = '\t'.repeat(depth);
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const start = `${margin}<${tag}${given.map(([name, value]) => ` ${name}="${attribute(value)}"`).join('')}`;
  return inside.length === 0
    ? `${start}/>`
    : [`${start}>`, ...inside, `${margin}</${tag}>`].join('\n');
}

function resultXml(data: EventData, { lines, results }: Open, above: Open[]): string {
  const { name, file, details, skip, todo } = data;
  const depth = above.length;
  const time = ((details?.duration_ms ?? 0) / 1000).toFixed(6);
  const error = details?.error;
  if (results.length > 0) {
    const skipped = results.filter((result) => (result.skip ?? result.todo) !== undefined).length;
    const failures = results.filter((result) => result.details?.error).length;
    const totals = { disabled: 0, errors: 0, tests: results.length, failures, skipped };
    return element(
      'testsuite',
      { name, time, ...totals, timestamp: new Date().toISOString(), hostname: os.hostname() },
      depth,
      lines,
    );
  }
  const inside = [...lines];
  if (skip !== undefined)
    inside.push(element('skipped', { type: 'skipped', message: skip }, depth + 1));
  if (todo !== undefined)
    inside.push(element('skipped', { type: 'todo', message: todo }, depth + 1));
  if (error)
    inside.push(
      element('failure', { type: error.failureType, message: error.message }, depth + 1, [
        content(inspect(error)),
      ]),
    );
  const classname =
    above
      .slice(1)
      .map((open) => open.name)
      .join('.') || 'test';
  return element(
    'testcase',
    { name, time, classname, file, failure: error?.message },
    depth,
    inside,
  );
}

export function junitFormat(): Format {
  const root: Open = { name: '', lines: [], results: [] };
  const path = [root];
  return {
    take({ type, data }) {
      const depth = (data.nesting ?? 0) + 1;
      if (type === 'test:start')
        path.splice(depth, Infinity, { name: `${data.name}`, lines: [], results: [] });
      const parent = path[depth - 1] ?? root;
      if (isResult(type)) {
        const [own] = path.splice(depth);
        parent.results.push(data);
        parent.lines.push(resultXml(data, own, path));
      } else if (type === 'test:diagnostic') {
        parent.lines.push(
          `${'\t'.repeat(depth)}<!-- ${legal(data.message).replaceAll('--', '&#45;&#45;')} -->`,
        );
      }
      return '';
    },
    end: () =>
      [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<testsuites>',
        ...root.lines,
        '</testsuites>\n',
      ].join('\n'),
  };
}

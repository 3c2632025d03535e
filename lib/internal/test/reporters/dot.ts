// One character for each result, and then each failure in full.
import { process } from 'gyre:internal/process/process';
import { isResult } from 'gyre:internal/test/events';
import { type Format, failureText, tinted } from 'gyre:internal/test/reporters/format';

const NARROWEST = 20;

export function dotFormat(colors: boolean): Format {
  const failures: string[] = [];
  let column = 0;
  return {
    take({ type, data }) {
      if (!isResult(type)) return '';
      if (type === 'test:fail') failures.push(failureText(data, colors));
      const mark = type === 'test:fail' ? tinted('X', 'red', colors) : tinted('.', 'green', colors);
      if (++column < Math.max(Reflect.get(process.stdout, 'columns') ?? 0, NARROWEST)) return mark;
      column = 0;
      return `${mark}\n`;
    },
    end: () =>
      failures.length === 0
        ? '\n'
        : `\n\n${tinted('Failed tests:', 'red', colors)}\n\n${failures.join('')}`,
  };
}

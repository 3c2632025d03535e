// The built-in formats in the shapes that Node gives them, for composing with `run()`.
import { process } from 'gyre:internal/process/process';
import type { TestEvent } from 'gyre:internal/test/events';
import { dotFormat } from 'gyre:internal/test/reporters/dot';
import type { FormatMaker } from 'gyre:internal/test/reporters/format';
import { junitFormat } from 'gyre:internal/test/reporters/junit';
import { specFormat } from 'gyre:internal/test/reporters/spec';
import { tapFormat } from 'gyre:internal/test/reporters/tap';
import { wantsColor } from 'gyre:internal/util/color-support';
import stream from 'gyre:node/stream';

function generatorOf(
  makeFormat: FormatMaker,
): (source: AsyncIterable<TestEvent>) => AsyncGenerator<string> {
  return async function* (source) {
    const format = makeFormat(wantsColor(process.stdout));
    for await (const event of source) {
      const text = format.take(event);
      if (text !== '') yield text;
    }
    yield format.end();
  };
}

export const dot = generatorOf(dotFormat);
export const junit = generatorOf(junitFormat);
export const tap = generatorOf(tapFormat);

type Done = (error: null, text: string) => void;

/** Works with or without `new`. */
export function spec(): object {
  const format = specFormat(wantsColor(process.stdout));
  return new stream.Transform({
    writableObjectMode: true,
    transform: (event: unknown, _encoding: unknown, done: Done) =>
      done(null, format.take(event as TestEvent)),
    flush: (done: Done) => done(null, format.end()),
  });
}

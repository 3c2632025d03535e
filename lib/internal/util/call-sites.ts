// util.getCallSites
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import { hasFlag } from 'gyre:internal/options';
import * as native from 'gyre:native/util';

const sourceMaps = lazy(() => import('gyre:internal/modules/source-maps'));

type Frame = ReturnType<typeof native.currentFrames>[number];
interface Options {
  sourceMap?: boolean;
}

function inOriginalSource(frame: Frame): Frame {
  const map = sourceMaps().findSourceMap(frame.scriptName);
  const origin: { fileName?: string; lineNumber?: number; columnNumber?: number } =
    map?.findOrigin(frame.lineNumber, frame.columnNumber) ?? {};
  const {
    fileName = frame.scriptName,
    lineNumber = frame.lineNumber,
    columnNumber = frame.columnNumber,
  } = origin;
  return { ...frame, scriptName: fileName, lineNumber, columnNumber };
}

export function getCallSites(
  frameCount: number | Options = 10,
  options?: Options,
): (Frame & { column: number })[] {
  const optionsFirst = options === undefined && typeof frameCount === 'object';
  const given = optionsFirst ? frameCount : options === undefined ? {} : options;
  const { sourceMap = hasFlag('--enable-source-maps') } = check.object('options', given);
  check.boolean('options.sourceMap', sourceMap);
  const count = optionsFirst ? 10 : check.integer('frameCount', frameCount, { min: 1, max: 200 });
  const frames = native.currentFrames(count + 1).slice(1);
  return (sourceMap ? frames.map(inOriginalSource) : frames).map((frame) => ({
    __proto__: null,
    ...frame,
    column: frame.columnNumber,
  }));
}

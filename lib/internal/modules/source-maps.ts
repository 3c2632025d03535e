// Finds the source maps of loaded code, and shows original positions in stack traces. A map is read
// only when a position is asked for.
import * as check from 'gyre:internal/check';
import { once } from 'gyre:internal/lazy';
import { joinURL, readSource, shown, toPath, toURL } from 'gyre:internal/modules/files';
import { extensions } from 'gyre:internal/modules/host';
import { loadData, toText } from 'gyre:internal/modules/load';
import { type Payload, SourceMap } from 'gyre:internal/modules/source-map';
import { setFrameDescriber } from 'gyre:internal/stack-trace';
import type { Site } from 'gyre:internal/uncaught';

const support = { enabled: false, nodeModules: false, generatedCode: false };
const maps = new Map<string, () => SourceMap | undefined>();

const urlOf = (name: string): string => (name[0] === '/' ? toURL(name) : name);

function withAbsoluteSources(payload: Payload, base: string): Payload {
  const absolute = (source: string): string => {
    const path = (payload.sourceRoot ?? '') + source;
    return path[0] === '/' ? toURL(path) : base.includes(':') ? joinURL(path, base) : path;
  };
  const sections = payload.sections?.map(({ offset, map }) => ({
    offset,
    map: withAbsoluteSources(map, base),
  }));
  if (sections !== undefined) return { ...payload, sections };
  return { ...payload, sources: payload.sources?.map(absolute), sourceRoot: '' };
}

export function readMap(reference: string, url: string, text: string): SourceMap | undefined {
  try {
    const inline = reference.startsWith('data:');
    const base = inline ? url : joinURL(reference, url);
    const json = inline ? toText(loadData(reference).source ?? '') : readSource(toPath(base));
    const lineLengths = text.split(/[\n\u2028\u2029]/).map((line) => line.length);
    return new SourceMap(withAbsoluteSources(JSON.parse(json), base), { lineLengths });
  } catch {
    // Packages often name a map that they do not ship.
    return undefined;
  }
}

export function lastComment(text: string, key: string): string | undefined {
  const at = text.lastIndexOf(`# ${key}=`);
  return at < 2 ? undefined : /^\/[/*]# \w+=([^\s'"`*]+)/.exec(text.slice(at - 2))?.[1];
}

function noteSource(name: string, text: string): void {
  if (!support.nodeModules && name.includes('/node_modules/')) return;
  const reference = lastComment(text, 'sourceMappingURL');
  if (reference === undefined) return;
  const url = urlOf(name);
  const map = once(() => readMap(reference, url, text));
  maps.set(url, map).set(urlOf(lastComment(text, 'sourceURL') ?? name), map);
}

export function findSourceMap(path: string): SourceMap | undefined {
  return typeof path === 'string' ? maps.get(urlOf(path))?.() : undefined;
}

/** The function's original name, as recorded where it begins or else where it was called. */
function originalName(map: SourceMap, frame: CallSite, caller?: CallSite): string | undefined {
  const start = map.findEntry(
    (frame.getEnclosingLineNumber() ?? 0) - 1,
    (frame.getEnclosingColumnNumber() ?? 0) - 1,
  );
  if (start.name !== undefined || caller?.getFileName() !== frame.getFileName()) return start.name;
  return map.findEntry((caller?.getLineNumber() ?? 0) - 1, (caller?.getColumnNumber() ?? 0) - 1)
    .name;
}

function describeFrame(frame: CallSite, caller?: CallSite): string {
  const map = findSourceMap(frame.getFileName() ?? '');
  const entry = map?.findEntry(
    (frame.getLineNumber() ?? 0) - 1,
    (frame.getColumnNumber() ?? 0) - 1,
  );
  if (map === undefined || entry?.originalSource === undefined) return `${frame}`;
  const { originalSource, originalLine = 0, originalColumn = 0 } = entry;
  const name =
    originalName(map, frame, caller) ??
    frame.getFunctionName() ??
    frame.getMethodName() ??
    '<anonymous>';
  const type = frame.isToplevel() || frame.isConstructor() ? null : frame.getTypeName();
  const prefix = frame.isAsync() ? 'async ' : frame.isConstructor() ? 'new ' : '';
  const place = `${shown(originalSource)}:${originalLine + 1}:${originalColumn + 1}`;
  return `${prefix}${type ? `${type}.` : ''}${name} (${place})`;
}

/** The place of a throw in the original source, where that can be read. */
function originalSite(site: Site): Site {
  const map = findSourceMap(site.file);
  const {
    originalSource,
    originalLine = 0,
    originalColumn = 0,
  } = map?.findEntry(site.line - 1, site.start) ?? {};
  if (map === undefined || originalSource === undefined) return site;
  const { sources = [], sourcesContent } = map.payload;
  try {
    const text =
      sourcesContent?.[sources.indexOf(originalSource)] ?? readSource(toPath(originalSource));
    const source = text.split(/\r?\n/)[originalLine] ?? '';
    return {
      file: shown(originalSource),
      line: originalLine + 1,
      source,
      start: originalColumn,
      end: originalColumn + 1,
    };
  } catch {
    return site;
  }
}

export function getSourceMapsSupport(): Readonly<typeof support> {
  return Object.freeze(Object.assign(Object.create(null), support));
}

export function setSourceMapsSupport(
  enabled: boolean,
  options: { nodeModules?: boolean; generatedCode?: boolean } = {},
): void {
  check.boolean('enabled', enabled);
  const { nodeModules = false, generatedCode = false } = check.object('options', options);
  check.boolean('options.nodeModules', nodeModules);
  check.boolean('options.generatedCode', generatedCode);
  Object.assign(support, { enabled, nodeModules, generatedCode });
  extensions.noteSource = enabled ? noteSource : undefined;
  extensions.mapSite = enabled ? originalSite : undefined;
  setFrameDescriber(enabled ? describeFrame : (frame) => `${frame}`);
}

// One module of the ES module graph, whatever its format.
import { lazy } from 'gyre:internal/lazy';
import { parentOf, toPath } from 'gyre:internal/modules/files';
import {
  type Attributes,
  extensions,
  type ModuleHandle,
  type ModuleOwner,
  toAttributes,
} from 'gyre:internal/modules/host';
import * as native from 'gyre:native/modules';

const graph = lazy(() => import('gyre:internal/modules/graph'));

export interface Request {
  readonly specifier: string;
  readonly attributes: Attributes;
  readonly sourcePhase: boolean;
}

export class ModuleRecord implements ModuleOwner {
  readonly url: string;
  readonly format: string;
  handle!: ModuleHandle;
  requests: Request[] = [];
  /** One for each request, once all of them have been found. */
  dependencies: ModuleRecord[] | undefined = undefined;
  /** The text of an ES module, until it has been linked. */
  text: string | undefined = undefined;
  /** What `import source` gives. */
  sourceObject: object | undefined = undefined;
  /** For a record that has only a default export: gives the one that has named exports too. */
  widen: (() => ModuleRecord) | undefined = undefined;
  isMain = false;
  /** Sets the exports of a synthetic module. */
  #evaluate: (() => void) | undefined = undefined;

  constructor(url: string, format: string) {
    this.url = url;
    this.format = format;
  }

  static fromText(url: string, text: string, format = 'module'): ModuleRecord {
    const record = new ModuleRecord(url, format);
    extensions.noteSource?.(url, text);
    const slot = extensions.compileCache?.open(url, text);
    const compiled = native.compileModule(
      record,
      { text, filename: url, cache: slot?.cache },
      undefined,
    );
    record.handle = compiled[0];
    if (slot !== undefined && (slot.cache === undefined || compiled[1])) {
      // V8 makes a module's cache only until it is evaluated.
      const cache = native.moduleCache(record.handle);
      slot.store(() => cache);
    }
    record.text = text;
    record.requests = native.requestsOf(record.handle).map((request) => ({
      specifier: request.specifier,
      attributes: toAttributes(request.attributes),
      sourcePhase: request.sourcePhase,
    }));
    return record;
  }

  /** `names` holds none twice. */
  static synthetic(
    url: string,
    format: string,
    names: string[],
    evaluate: (record: ModuleRecord) => void,
  ): ModuleRecord {
    const record = new ModuleRecord(url, format);
    record.#evaluate = () => evaluate(record);
    record.handle = native.makeSynthetic(record, url, names, undefined);
    return record;
  }

  get status(): number {
    return native.statusOf(this.handle);
  }

  setExport(name: string, value: unknown): void {
    native.setExport(this.handle, name, value);
  }

  evaluateSynthetic(): void {
    this.#evaluate?.();
  }

  initializeMeta(meta: Record<string, unknown>): void {
    const { url } = this;
    if (url.startsWith('file:')) {
      const filename = toPath(url);
      meta.dirname = parentOf(filename);
      meta.filename = filename;
    }
    meta.main = this.isMain;
    meta.resolve = function resolve(specifier: unknown): string {
      return graph().resolveOnly(`${specifier}`, url);
    };
    meta.url = url;
  }
}

// One walk over a value: it follows proxies and custom methods, notices cycles, stops at the depth
// asked for, and turns each object's outline into text.
import { arrange, inColumns } from 'gyre:internal/util/inspect/layout';
import {
  className,
  inheritedProperties,
  Name,
  tagOf,
  unwrapProxies,
} from 'gyre:internal/util/inspect/naming';
import {
  customInspect,
  type InspectOptions,
  type Settings,
} from 'gyre:internal/util/inspect/options';
import { type Outline, outlineOf } from 'gyre:internal/util/inspect/outline';
import { keyText, primitiveText } from 'gyre:internal/util/inspect/primitive';
import { isObject, type Key, type Properties } from 'gyre:internal/util/kind';
import { displayWidth } from 'gyre:internal/util/text';
import * as native from 'gyre:native/util';

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;

/** Once there is this much text, nothing more is opened: strings have a limit. */
const MOST_TEXT = 2 ** 27;

type Inspect = (value: unknown, options?: InspectOptions) => string;

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message === 'Maximum call stack size exceeded';
}

export class Printer {
  readonly settings: Settings;
  /** The column at which the lines of the current value start. */
  indent = 0;
  readonly #inspect: Inspect;
  #deepest: number;
  readonly #path: object[] = [];
  #cycleNumbers: Map<object, number> | undefined;
  /** The level of the object opened last, which tells how tall its ancestors are. */
  #lastLevel = 0;
  #written = 0;

  constructor(settings: Settings, inspect: Inspect) {
    this.settings = settings;
    this.#inspect = inspect;
    this.#deepest = settings.depth ?? Infinity;
  }

  special(text: string): string {
    return this.settings.stylize(text, 'special');
  }

  /** Indents all but the first line. */
  aligned(text: string): string {
    return this.indent === 0 ? text : text.replaceAll('\n', `\n${' '.repeat(this.indent)}`);
  }

  /** A value that stands inside another. */
  nested(value: unknown, level: number, step = 2): string {
    this.indent += step;
    const text = this.print(value, level);
    this.indent -= step;
    return text;
  }

  print(value: unknown, level: number): string {
    if (typeof value !== 'function' && !isObject(value)) {
      return primitiveText(value, this.settings, this.indent);
    }
    if (!native.isProxy(value))
      return this.#custom(value, value, level) ?? this.#object(value, level);
    if (this.settings.showProxy) return this.#proxy(value, level);
    const { target, layers } = unwrapProxies(value);
    if (target === null) return this.#throughProxies(this.special('<Revoked Proxy>'), layers - 1);
    return (
      this.#custom(target, value, level) ??
      this.#throughProxies(this.#object(target, level), layers)
    );
  }

  #throughProxies(text: string, layers: number): string {
    return this.special('Proxy(').repeat(layers) + text + this.special(')').repeat(layers);
  }

  #proxy(proxy: object, level: number): string {
    const parts = native.proxyParts(proxy) ?? [];
    if (parts[0] === null) return this.special('<Revoked Proxy>');
    if (level > this.#deepest) return this.special('Proxy [Array]');
    const entries = parts.map((part) => this.nested(part, level + 1));
    return this.arrange({ head: '', open: 'Proxy [', close: ']', entries }, level + 1);
  }

  #custom(target: object, receiver: object, level: number): string | undefined {
    if (!this.settings.customInspect) return undefined;
    const method = (target as Properties)[customInspect];
    if (typeof method !== 'function' || method === this.#inspect) return undefined;
    // A prototype's method is meant for its instances.
    if (getOwnPropertyDescriptor(target, 'constructor')?.value?.prototype === target)
      return undefined;
    const depth = this.settings.depth === null ? null : this.#deepest - level;
    const result: unknown = method.call(
      receiver,
      depth,
      { ...this.settings, depth },
      this.#inspect,
    );
    if (result === receiver) return undefined;
    return typeof result === 'string' ? this.aligned(result) : this.print(result, level);
  }

  #makerOf(value: object, level: number): string | null {
    const known = className(value);
    if (known !== undefined) return known;
    const prototype: object | null = getPrototypeOf(value);
    if (prototype === null) return null;
    const ancestry =
      level > this.#deepest
        ? 'Complex prototype'
        : (this.#makerOf(prototype, level + 1) ??
          this.#inspect(prototype, { ...this.settings, customInspect: false, depth: -1 }));
    return `${native.makerName(value)} <${ancestry}>`;
  }

  #object(value: object, level: number): string {
    if (this.#path.includes(value)) {
      this.#cycleNumbers ??= new Map();
      const number = this.#cycleNumbers.getOrInsert(value, this.#cycleNumbers.size + 1);
      return this.special(`[Circular *${number}]`);
    }
    const { showHidden, stylize } = this.settings;
    const tooDeep = level > this.#deepest;
    const name = new Name(this.#makerOf(value, level), tagOf(value, showHidden));
    const inherited = showHidden && !tooDeep ? inheritedProperties(value) : undefined;
    const outline = outlineOf(value, name, this, level);
    const { head = '', open = '{', close = '}', role } = outline;

    if (!outline.items && outline.keys.length === 0 && !inherited?.size) {
      if (head === '') return open + close;
      return role === undefined ? head : stylize(head, role);
    }
    if (tooDeep) {
      if (outline.showsWhenDeep) return head;
      const title = name.titleOf(value);
      return this.special(name.maker === null ? title : `[${title}]`);
    }

    const { indent } = this;
    const writtenBefore = this.#written;
    const pathLength = this.#path.push(value);
    this.#lastLevel = level + 1;
    let entries: string[];
    try {
      entries = this.#entries(value, outline, level + 1);
      for (const [key, descriptor] of inherited ?? []) {
        const entry = this.property(value, key, level + 1, descriptor);
        entries.push(this.settings.colors ? `\x1b[2m${entry}\x1b[22m` : entry);
      }
    } catch (error) {
      if (!isStackOverflow(error)) throw error;
      this.indent = indent;
      const reason = 'Inspection interrupted prematurely. Maximum call stack size exceeded.';
      return this.special(`[${name.titleOf(value)}: ${reason}]`);
    } finally {
      this.#path.length = pathLength - 1;
    }
    const text = this.#finish(value, outline, entries, level + 1);
    this.#written = writtenBefore + text.length;
    if (this.#written > MOST_TEXT) this.#deepest = -1;
    return text;
  }

  #entries(value: object, { items, keys }: Outline, level: number): string[] {
    const entries = items?.(level) ?? [];
    for (const key of keys) entries.push(this.property(value, key, level));
    return entries;
  }

  #finish(value: object, outline: Outline, entries: string[], level: number): string {
    const { sorted, compact } = this.settings;
    const block = {
      head: outline.head ?? '',
      open: outline.open ?? '{',
      close: outline.close ?? '}',
      entries,
    };
    const cycle = this.#cycleNumbers?.get(value);
    if (cycle !== undefined) {
      const mark = this.special(`<ref *${cycle}>`);
      if (compact === true) block.open = `${mark} ${block.open}`;
      else block.head = block.head === '' ? mark : `${mark} ${block.head}`;
    }
    if (sorted) {
      const named = entries.splice(outline.isList ? entries.length - outline.keys.length : 0);
      block.entries = entries.concat(named.sort(sorted === true ? undefined : sorted));
    }
    let rows: string[] | undefined;
    if (outline.isList && typeof compact === 'number' && compact >= 1) {
      rows = inColumns(block.entries, this.settings, this.indent, () =>
        block.entries.every((_, i) =>
          ['number', 'bigint'].includes(typeof (value as unknown[])[i]),
        ),
      );
    }
    return rows === undefined
      ? this.arrange(block, level)
      : arrange({ ...block, entries: rows }, this.settings, this.indent, false);
  }

  /** `level` is that of the entries. */
  arrange(block: Parameters<typeof arrange>[0], level: number): string {
    const compact = Number(this.settings.compact);
    const shallow = compact >= 1 && this.#lastLevel - level < compact;
    return arrange(block, this.settings, this.indent, shallow);
  }

  property(owner: object, key: Key, level: number, descriptor = ownDescriptor(owner, key)): string {
    const { compact, breakLength, stylize } = this.settings;
    const name = keyText(key, descriptor.enumerable !== false, stylize);
    const packed = compact === true && descriptor.value !== undefined && !Array.isArray(owner);
    const text = this.content(owner, descriptor, level, packed ? 3 : 2);
    const onNextLine = packed && displayWidth(text) > breakLength;
    return `${name}:${onNextLine ? `\n${' '.repeat(this.indent + 3)}` : ' '}${text}`;
  }

  /** A property's value, or what stands for its accessors. */
  content(owner: object, descriptor: PropertyDescriptor, level: number, step = 2): string {
    const { get, set, value } = descriptor;
    if (get === undefined) return set ? this.special('[Setter]') : this.nested(value, level, step);
    const label = set ? 'Getter/Setter' : 'Getter';
    const { getters } = this.settings;
    if (getters !== true && getters !== (set ? 'set' : 'get')) return this.special(`[${label}]`);
    const { indent } = this;
    let text: string;
    try {
      const result: unknown = get.call(owner);
      text = this.nested(result, level);
      if (Object(result) === result) return `${this.special(`[${label}]`)} ${text}`;
    } catch (error) {
      this.indent = indent;
      text = `<Inspection threw (${this.nested(error, level)})>`;
    }
    return `${this.special(`[${label}:`)} ${text}${this.special(']')}`;
  }
}

/** An outline may list keys that the object only inherits, such as an error's cause. */
function ownDescriptor(owner: object, key: Key): PropertyDescriptor {
  return (
    getOwnPropertyDescriptor(owner, key) ?? { value: (owner as Properties)[key], enumerable: true }
  );
}

// What each kind of object shows of itself, before depth and layout have their say.
import { errorOutline } from 'gyre:internal/util/inspect/error';
import * as items from 'gyre:internal/util/inspect/items';
import type { Name } from 'gyre:internal/util/inspect/naming';
import { primitiveText } from 'gyre:internal/util/inspect/primitive';
import type { Printer } from 'gyre:internal/util/inspect/printer';
import {
  type BoxKind,
  enumerableKeys,
  type Key,
  type Kind,
  kindOf,
  mapSize,
  setSize,
  typedArrayLength,
  typedArrayName,
  unbox,
} from 'gyre:internal/util/kind';
import type { TypedArray } from 'gyre:internal/util/types';
import * as native from 'gyre:native/util';

export interface Outline {
  /** Stands before the brackets, or alone if they would be empty. */
  head?: string;
  /** How the head is coloured when it stands alone. */
  role?: string;
  /** Braces, unless given. */
  open?: string;
  close?: string;
  /** The entries that come before the properties. Absent if there are none. */
  items?: (level: number) => string[];
  keys: Key[];
  /** The items are in order, and may be set in columns. */
  isList?: boolean;
  /** Past the depth asked for, the head stands for the object. */
  showsWhenDeep?: boolean;
}

function functionHead(value: CallableFunction, name: Name): string {
  const source = Function.prototype.toString.call(value);
  // A method may be called "class" too.
  if (/^class\b(?!(\s|\/\*.*?\*\/|\/\/.*?\n)*\()/s.test(source) && source.endsWith('}')) {
    let text = `class ${(Object.hasOwn(value, 'name') && String(value.name)) || '(anonymous)'}`;
    if (name.maker !== null && name.maker !== 'Function') text += ` [${name.maker}]`;
    const parent = name.maker === null ? '[null prototype]' : Object.getPrototypeOf(value).name;
    return `[${text}${name.tagAfter(name.maker)}${parent ? ` extends ${parent}` : ''}]`;
  }
  const kind = `${native.isAsyncFunction(value) ? 'Async' : ''}${native.isGeneratorFunction(value) ? 'Generator' : ''}Function`;
  const orphan = name.maker === null ? ' (null prototype)' : '';
  const own = value.name === '' ? ' (anonymous)' : `: ${String(value.name)}`;
  const maker = name.maker === null || name.maker === kind ? '' : ` ${name.maker}`;
  return `[${kind}${orphan}${own}]${maker}${name.tagAfter(name.maker)}`;
}

function boxOutline(value: object, kind: BoxKind, name: Name, printer: Printer): Outline {
  const plain = { ...printer.settings, stylize: (text: string) => text };
  const inner = primitiveText(unbox(value, kind), plain, printer.indent);
  const maker = name.maker === kind ? '' : ` (${name.maker ?? 'null prototype'})`;
  const head = `[${kind}${maker}: ${inner}]${name.tagAfter(name.maker)}`;
  return { head, role: kind.toLowerCase(), keys: native.namedKeys(value, plain.showHidden) };
}

/** The title and a space, unless it is just the kind's usual name. */
function unusual(title: string, usual: string): string {
  return title === usual ? '' : `${title} `;
}

function listOutline(value: object, kind: Kind, name: Name, printer: Printer): Outline {
  const { showHidden } = printer.settings;
  const typed = kind === 'TypedArray';
  const length = typed ? typedArrayLength(value) : (value as unknown[]).length;
  const title = name.title(typedArrayName(value) ?? 'Array', `(${length})`);
  const outline: Outline = {
    open: `${unusual(title, `Array(${length})`)}[`,
    close: ']',
    keys: native.namedKeys(value, showHidden),
    isList: true,
  };
  if (typed && (length > 0 || showHidden)) {
    outline.items = () => items.ofTypedArray(value as TypedArray, printer);
  } else if (length > 0) {
    outline.items = (level) => items.ofArray(value as unknown[], printer, level);
  }
  return outline;
}

function iteratorOutline(
  value: object,
  kind: Kind,
  name: Name,
  keys: Key[],
  printer: Printer,
): Outline {
  const [entries, paired] = native.preview(value);
  const usual = kind.replace('Iterator', ' Iterator');
  const lead = name.tag === '' || name.tag === usual ? '' : `[${name.tag}] `;
  return {
    open: `${lead}[${paired ? usual.replace('Iterator', 'Entries') : usual}] {`,
    items: (level) => items.ofIterator(entries, paired, printer, level),
    keys,
  };
}

function otherOutline(value: object, name: Name, keys: Key[]): Outline {
  if (native.isExternal(value)) {
    return {
      head: `[External: ${native.externalAddress(value).toString(16)}]`,
      role: 'special',
      keys,
    };
  }
  return { open: `${name.titleOf(value)} {`, keys };
}

function namespaceOutline(value: object, name: Name, printer: Printer): Outline {
  return {
    open: `${name.title('Module')} {`,
    items: (level) => items.ofNamespace(value, printer, level),
    keys: printer.settings.showHidden ? Object.getOwnPropertySymbols(value) : [],
  };
}

const ITERABLE_KINDS: Kind[] = ['Array', 'TypedArray', 'Map', 'Set', 'MapIterator', 'SetIterator'];

/** An object whose prototype disowns its kind is shown as the prototype says. */
function apparentKind(value: object, name: Name): Kind {
  // The commonest case, and the one for which V8 has the most to rule out.
  if (name.maker === 'Object' && typeof value === 'object' && !(Symbol.iterator in value))
    return 'Object';
  const kind = kindOf(value);
  if (kind === 'Function' || kind === 'Arguments' || name.maker === null) return kind;
  if (ITERABLE_KINDS.includes(kind)) return Symbol.iterator in value ? kind : 'Object';
  if (name.maker === 'Object') return 'Object';
  return kind === 'Object' && value instanceof Error ? 'Error' : kind;
}

export function outlineOf(value: object, name: Name, printer: Printer, level: number): Outline {
  const kind = apparentKind(value, name);
  switch (kind) {
    case 'Array':
    case 'TypedArray':
      return listOutline(value, kind, name, printer);
    case 'Number':
    case 'String':
    case 'Boolean':
    case 'BigInt':
    case 'Symbol':
      return boxOutline(value, kind, name, printer);
  }
  if (name.maker === null && native.isModuleNamespaceObject(value)) {
    return namespaceOutline(value, name, printer);
  }

  const keys = printer.settings.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
  const titled = (list: Outline['items'], size = ''): Outline => ({
    open: `${name.title(kind, size)} {`,
    items: list,
    keys,
  });
  switch (kind) {
    case 'Function':
      return { head: functionHead(value as CallableFunction, name), role: 'special', keys };
    case 'Arguments':
      return { open: name.maker === 'Object' ? '[Arguments] {' : `${name.titleOf(value)} {`, keys };
    case 'Error':
      return errorOutline(value as Error, name, keys, printer, level);
    case 'Date': {
      const time = Date.prototype.getTime.call(value);
      const text = Number.isNaN(time) ? 'Invalid Date' : new Date(time).toISOString();
      return { head: unusual(name.title(kind), kind) + text, role: 'date', keys };
    }
    case 'RegExp': {
      const readable = name.maker === null ? new RegExp(value as RegExp) : value;
      const text = RegExp.prototype.toString.call(readable);
      const head = printer.settings.stylize(unusual(name.title(kind), kind) + text, 'regexp');
      return { head, showsWhenDeep: true, keys };
    }
    case 'Map':
    case 'Set': {
      const size = kind === 'Map' ? mapSize(value) : setSize(value);
      const list = (at: number): string[] => items.ofCollection(value, kind, size, printer, at);
      return titled(size > 0 ? list : undefined, `(${size})`);
    }
    case 'MapIterator':
    case 'SetIterator':
      return iteratorOutline(value, kind, name, keys, printer);
    case 'WeakMap':
    case 'WeakSet':
      return titled((at) => items.ofWeakCollection(value, printer, at));
    case 'Promise':
      return titled((at) => items.ofPromise(value as Promise<unknown>, printer, at));
    case 'ArrayBuffer':
    case 'SharedArrayBuffer':
      return titled((at) => items.ofBuffer(value as ArrayBuffer, printer, at));
    case 'DataView':
      return titled((at) => items.ofDataView(value as DataView, printer, at));
  }
  if (name.maker === 'Object' && name.tag === '') return { keys };
  return otherOutline(value, name, keys);
}

// The contents of containers, as entries of text. `level` is always that of the contents.
import { keyText, primitiveText } from 'gyre:internal/util/inspect/primitive';
import type { Printer } from 'gyre:internal/util/inspect/printer';
import { type Properties, typedArrayLength } from 'gyre:internal/util/kind';
import { counted } from 'gyre:internal/util/text';
import { isArrayBuffer, type TypedArray } from 'gyre:internal/util/types';
import * as native from 'gyre:native/util';

const more = (count: number): string => `... ${counted(count, 'more item')}`;

/** As many of `count` entries as are allowed, and then a note of the rest. */
function limited(count: number, printer: Printer, entry: (index: number) => string): string[] {
  const entries: string[] = [];
  while (entries.length < count && entries.length < printer.settings.maxArrayLength) {
    entries.push(entry(entries.length));
  }
  if (entries.length < count) entries.push(more(count - entries.length));
  return entries;
}

/** A fact that the engine keeps, which is no property. */
function slot(name: string, text: string, printer: Printer): string {
  return `${printer.settings.stylize(`[${name}]`, 'string')}: ${text}`;
}

export function ofArray(array: unknown[], printer: Printer, level: number): string[] {
  const { maxArrayLength, stylize } = printer.settings;
  const { length } = array;
  const entries: string[] = [];
  // Listed at the first hole, since a sparse array may be billions long.
  let present: number[] | undefined;
  let index = 0;
  while (index < length && entries.length < maxArrayLength) {
    const descriptor = Object.getOwnPropertyDescriptor(array, index);
    if (descriptor !== undefined) {
      entries.push(printer.content(array, descriptor, level));
      index++;
      continue;
    }
    present ??= Object.keys(array)
      .filter((key) => /^(0|[1-9]\d*)$/.test(key))
      .map(Number)
      .reverse();
    while ((present.at(-1) ?? length) <= index) present.pop();
    const next = Math.min(present.at(-1) ?? length, length);
    entries.push(stylize(`<${counted(next - index, 'empty item')}>`, 'undefined'));
    index = next;
  }
  if (index < length) entries.push(more(length - index));
  return entries;
}

export function ofTypedArray(array: TypedArray, printer: Printer): string[] {
  const { settings } = printer;
  const entries = limited(typedArrayLength(array), printer, (i) =>
    primitiveText(array[i], settings, 0),
  );
  if (!settings.showHidden) return entries;
  for (const key of ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset'] as const) {
    entries.push(slot(key, primitiveText(array[key], settings, 0), printer));
  }
  // The elements have already said what the buffer holds.
  const size = `[byteLength]: ${primitiveText(array.buffer.byteLength, settings, 0)}`;
  return [...entries, slot('buffer', `${native.makerName(array.buffer)} { ${size} }`, printer)];
}

export function ofBuffer(buffer: ArrayBuffer, printer: Printer, level: number): string[] {
  const size = slot('byteLength', printer.nested(buffer.byteLength, level), printer);
  // Its prototype may be another's.
  if (isArrayBuffer(buffer) && Reflect.get(ArrayBuffer.prototype, 'detached', buffer))
    return [printer.special('(detached)'), size];
  const bytes = new Uint8Array(buffer);
  const shown = bytes.subarray(0, Math.max(0, printer.settings.maxArrayLength));
  let text = shown.toHex().replace(/..(?=.)/g, '$& ');
  if (shown.length < bytes.length)
    text += ` ... ${counted(bytes.length - shown.length, 'more byte')}`;
  return [`${printer.special('[Uint8Contents]')}: <${text}>`, size];
}

export function ofDataView(view: DataView, printer: Printer, level: number): string[] {
  return ['byteLength', 'byteOffset', 'buffer'].map((key) => {
    // A view of a detached buffer has no length or offset to read.
    const readable = key === 'buffer' || !(view.buffer as ArrayBuffer | undefined)?.detached;
    return slot(key, printer.nested(readable ? Reflect.get(view, key) : undefined, level), printer);
  });
}

function association(key: unknown, value: unknown, printer: Printer, level: number): string {
  return `${printer.nested(key, level)} => ${printer.nested(value, level)}`;
}

export function ofCollection(
  collection: object,
  kind: 'Map' | 'Set',
  size: number,
  printer: Printer,
  level: number,
): string[] {
  const pairs = (kind === 'Map' ? Map : Set).prototype.entries.call(collection);
  return limited(size, printer, () => {
    const [key, value] = pairs.next().value ?? [];
    return kind === 'Map' ? association(key, value, printer, level) : printer.nested(key, level);
  });
}

export function ofIterator(
  left: unknown[],
  paired: boolean,
  printer: Printer,
  level: number,
): string[] {
  if (!paired) return limited(left.length, printer, (i) => printer.nested(left[i], level));
  return limited(left.length / 2, printer, (i) => {
    printer.indent += 2;
    const entries = [printer.print(left[2 * i], level), printer.print(left[2 * i + 1], level)];
    const text = printer.arrange({ head: '', open: '[', close: ']', entries }, level);
    printer.indent -= 2;
    return text;
  });
}

export function ofWeakCollection(collection: object, printer: Printer, level: number): string[] {
  if (!printer.settings.showHidden) return [printer.special('<items unknown>')];
  const [alive, paired] = native.preview(collection);
  const count = paired ? alive.length / 2 : alive.length;
  const entries = limited(count, printer, (i) =>
    paired
      ? association(alive[2 * i], alive[2 * i + 1], printer, level)
      : printer.nested(alive[i], level),
  );
  // They have no order of their own.
  const note = entries.splice(Math.min(count, printer.settings.maxArrayLength));
  return entries.sort().concat(note);
}

export function ofPromise(promise: Promise<unknown>, printer: Printer, level: number): string[] {
  const [state, result] = native.promiseOutcome(promise);
  if (state === 0) return [printer.special('<pending>')];
  const text = printer.nested(result, level);
  return [state === 1 ? text : `${printer.special('<rejected>')} ${text}`];
}

export function ofNamespace(namespace: object, printer: Printer, level: number): string[] {
  return Object.getOwnPropertyNames(namespace).map((key) => {
    try {
      void (namespace as Properties)[key];
    } catch {
      return `${keyText(key, true, printer.settings.stylize)}: ${printer.special('<uninitialized>')}`;
    }
    return printer.property(namespace, key, level);
  });
}

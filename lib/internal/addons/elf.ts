// Reads which symbols the dynamic loader would look up for a shared library, without loading it.
// It follows the program headers, as the loader does, since sections may have been stripped. The
// layout is the ELF gABI's, for 64 bits and little-endian.
import { Buffer } from 'gyre:internal/buffer/buffer';
import fs from 'gyre:node/fs';

const MAGIC = '\x7fELF\x02\x01';
const HEADER_SIZE = 64;
const SEGMENT_SIZE = 56;
const DYNAMIC_ENTRY_SIZE = 16;
/** Of a symbol and of a relocation. */
const ENTRY_SIZE = 24;
const PT = { LOAD: 1, DYNAMIC: 2 };
const DT = {
  PLTRELSZ: 2,
  STRTAB: 5,
  SYMTAB: 6,
  RELA: 7,
  RELASZ: 8,
  STRSZ: 10,
  JMPREL: 23,
  RELACOUNT: 0x6ffffff9,
};
const SHN_UNDEF = 0;
const STB_GLOBAL = 1;

export interface Lookups {
  /** Those that the library does not define. */
  imported: string[];
  /** Its own strong definitions, which an earlier library's would replace. */
  replaceable: string[];
}

const wordAt = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function rowsOf(table: Buffer, size: number): number[] {
  return Array.from({ length: Math.floor(table.length / size) }, (_, row) => row * size);
}

function readLookups(file: number): Lookups | undefined {
  const fileSize = Number(fs.fstatSync(file).size);
  function requireBytes(start: number, size: number): void {
    if (!(size >= 0 && start + size <= fileSize))
      throw new RangeError('it is cut short or damaged');
  }
  function read(start: number, size: number): Buffer {
    requireBytes(start, size);
    const bytes = Buffer.alloc(size);
    fs.readSync(file, bytes, 0, size, start);
    return bytes;
  }

  if (fileSize < HEADER_SIZE) return undefined;
  const header = read(0, HEADER_SIZE);
  if (header.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  const table = read(wordAt(header, 0x20), header.readUInt16LE(0x38) * SEGMENT_SIZE);
  const segments = rowsOf(table, SEGMENT_SIZE).map((at) => ({
    type: table.readUInt32LE(at),
    start: wordAt(table, at + 8),
    address: wordAt(table, at + 16),
    size: wordAt(table, at + 32),
  }));
  const loaded = segments.filter(({ type }) => type === PT.LOAD);
  // The loader would map it all the same, and the process would die of SIGBUS.
  for (const { start, size } of loaded) requireBytes(start, size);
  const dynamic = segments.find(({ type }) => type === PT.DYNAMIC);
  if (dynamic === undefined) return undefined;

  const entries = read(dynamic.start, dynamic.size);
  const tags = new Map(
    rowsOf(entries, DYNAMIC_ENTRY_SIZE).map((at) => [wordAt(entries, at), wordAt(entries, at + 8)]),
  );
  const tag = (name: keyof typeof DT): number => tags.get(DT[name]) ?? 0;
  function readMapped(address: number, size: number): Buffer {
    const segment = loaded.findLast((each) => each.address <= address);
    return size === 0
      ? Buffer.alloc(0)
      : read(address + (segment ? segment.start - segment.address : fileSize), size);
  }

  // The relative relocations come first, and name no symbol.
  const skipped = tag('RELACOUNT') * ENTRY_SIZE;
  const used = new Set<number>();
  for (const part of [
    readMapped(tag('RELA') + skipped, tag('RELASZ') - skipped),
    readMapped(tag('JMPREL'), tag('PLTRELSZ')),
  ]) {
    for (const at of rowsOf(part, ENTRY_SIZE)) used.add(part.readUInt32LE(at + 12));
  }
  used.delete(0);
  const last = used.values().reduce((a, b) => Math.max(a, b), 0);
  const symbols = readMapped(tag('SYMTAB'), (last + 1) * ENTRY_SIZE);
  const names = readMapped(tag('STRTAB'), tag('STRSZ'));
  const lookups: Lookups = { imported: [], replaceable: [] };
  for (const index of used) {
    const at = index * ENTRY_SIZE;
    const start = symbols.readUInt32LE(at);
    const name = names.toString('latin1', start, names.indexOf(0, start));
    if (symbols.readUInt16LE(at + 6) === SHN_UNDEF) lookups.imported.push(name);
    else if (symbols[at + 4] >> 4 === STB_GLOBAL) lookups.replaceable.push(name);
  }
  return lookups;
}

/** Undefined for a file that the loader will refuse by itself. Throws a RangeError for a damaged one. */
export function lookupsOf(path: string): Lookups | undefined {
  if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const file = fs.openSync(path, 'r');
  try {
    return readLookups(file);
  } finally {
    fs.closeSync(file);
  }
}

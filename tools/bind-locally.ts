// Copies an x86-64 shared library, with its references to its own code already resolved.
// Usage: node tools/bind-locally.ts LIBRARY COPY
//
// The library that holds V8 was linked without -Bsymbolic-functions and with -z now, so the dynamic
// loader looks up each of its functions by name at every start, which takes a quarter of gyre's
// start-up. This does afterwards what that flag would have done. The layout is the ELF gABI's.
import { readFileSync, writeFileSync } from 'node:fs';

const EM_X86_64 = 62;
const SHT_RELA = 4;
const SHN_UNDEF = 0;
const STT_FUNC = 2;
const R_X86_64_64 = 1;
const R_X86_64_GLOB_DAT = 6;
const R_X86_64_RELATIVE = 8;
const ENTRY_SIZE = 24; // Of a symbol and of a relocation.

/** Virtual tables, and the variables of namespaces that gyre never names. */
const UNSHARED = /^_ZTV|^_Z[A-Z]*(4node|3ada|7ncrypto)/;

/** operator new and operator delete, which a program or a sanitizer may replace. */
const REPLACEABLE = /^_Z(n[wa]|d[la])/;

interface Section {
  type: number;
  start: number;
  size: number;
  link: number;
}

const [library, copy] = process.argv.slice(2);
const image = readFileSync(library);
const offsetAt = (position: number): number => Number(image.readBigUInt64LE(position));

function section(index: number): Section {
  const header = offsetAt(0x28) + index * image.readUInt16LE(0x3a);
  return {
    type: image.readUInt32LE(header + 4),
    start: offsetAt(header + 24),
    size: offsetAt(header + 32),
    link: image.readUInt32LE(header + 40),
  };
}

function bindRelocations({ start, size, link }: Section): void {
  const symbols = section(link).start;
  const names = section(section(link).link).start;
  const hasOneHome = (symbol: number): boolean => {
    const at = names + image.readUInt32LE(symbol);
    const name = image.toString('latin1', at, at + 16);
    // Any other variable stays as it is, since the executable may hold the copy that everyone must use.
    return (image[symbol + 4] & 0xf) === STT_FUNC ? !REPLACEABLE.test(name) : UNSHARED.test(name);
  };
  for (let relocation = start; relocation < start + size; relocation += ENTRY_SIZE) {
    const type = image.readUInt32LE(relocation + 8);
    if (type !== R_X86_64_64 && type !== R_X86_64_GLOB_DAT) continue;
    const symbol = symbols + image.readUInt32LE(relocation + 12) * ENTRY_SIZE;
    if (image.readUInt16LE(symbol + 6) === SHN_UNDEF || !hasOneHome(symbol)) continue;
    const addend = type === R_X86_64_64 ? image.readBigInt64LE(relocation + 16) : 0n;
    image.writeBigUInt64LE(BigInt(R_X86_64_RELATIVE), relocation + 8);
    image.writeBigInt64LE(image.readBigInt64LE(symbol + 8) + addend, relocation + 16);
  }
}

if (image.readUInt16LE(0x12) === EM_X86_64) {
  for (let index = 0; index < image.readUInt16LE(0x3c); index++) {
    if (section(index).type === SHT_RELA) bindRelocations(section(index));
  }
}
writeFileSync(copy, image, { mode: 0o755 });

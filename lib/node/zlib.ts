// node:zlib
import { notBuilt } from 'gyre:internal/errors';
import { codes, constants } from 'gyre:internal/zlib/constants';
import { crc32, formats } from 'gyre:internal/zlib/formats';
import type { ZlibOptions } from 'gyre:internal/zlib/options';

const zlib: Record<string, unknown> = { crc32 };

for (const [name, { Class, whole, wholeSync }] of Object.entries(formats)) {
  const verb = name[0].toLowerCase() + name.slice(1);
  zlib[name] = Class;
  zlib[verb] = whole;
  zlib[`${verb}Sync`] = wholeSync;
  zlib[`create${name}`] = (options?: ZlibOptions) => new Class(options);
}

const ZIP_ARCHIVES = [
  ...['ZipEntry', 'ZipFile', 'ZipBuffer', 'createZipArchive', 'createZipArchiveSync', 'zipFiles'],
  ...['getMaxZipContentSize', 'setMaxZipContentSize'],
];
for (const name of ZIP_ARCHIVES) zlib[name] = notBuilt(`zlib.${name}`);

Object.defineProperties(zlib, {
  constants: { value: constants, enumerable: true },
  codes: { value: codes, enumerable: true },
});
// Before there was `constants`, they stood on the module itself.
for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith('BROTLI')) Object.defineProperty(zlib, name, { value });
}

export default zlib;

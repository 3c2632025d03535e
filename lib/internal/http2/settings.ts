// Settings as objects, and as the payload of a SETTINGS frame.
import { Buffer } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { h2Errors, settingOfWrongType } from 'gyre:internal/http2/errors';

export type Settings = Record<string, unknown> & { customSettings?: Record<string, number> };

const UINT32_MAX = 2 ** 32 - 1;
const ENTRY_SIZE = 6;
const MOST_CUSTOM = 10;

/** In the order they are sent. One without a range is a boolean, and a later name wins. */
const KNOWN: [name: string, id: number, range?: [number, number]][] = [
  ['headerTableSize', 1, [0, UINT32_MAX]],
  ['enablePush', 2],
  ['maxConcurrentStreams', 3, [0, UINT32_MAX]],
  ['initialWindowSize', 4, [0, 2 ** 31 - 1]],
  ['maxFrameSize', 5, [16384, 2 ** 24 - 1]],
  ['maxHeaderListSize', 6, [0, UINT32_MAX]],
  ['maxHeaderSize', 6, [0, UINT32_MAX]],
  ['enableConnectProtocol', 8],
];

/** What holds until a SETTINGS frame says otherwise. */
export function initialSettings(): Settings {
  return {
    headerTableSize: 4096,
    enablePush: true,
    initialWindowSize: 65535,
    maxFrameSize: 16384,
    maxConcurrentStreams: UINT32_MAX,
    maxHeaderListSize: UINT32_MAX,
    maxHeaderSize: UINT32_MAX,
    enableConnectProtocol: false,
  };
}

export function getDefaultSettings(): Settings {
  return { __proto__: null, ...initialSettings(), maxHeaderListSize: 65535, maxHeaderSize: 65535 };
}

function within(name: string, value: unknown, [min, max]: [number, number]): number {
  if (typeof value === 'number' && value >= min && value <= max) return value;
  throw h2Errors.ERR_HTTP2_INVALID_SETTING_VALUE(name, value);
}

function flag(name: string, value: unknown): number {
  if (typeof value !== 'boolean') throw settingOfWrongType(name, value);
  return Number(value);
}

export function checkCustomCount(count: number): void {
  if (count > MOST_CUSTOM) throw h2Errors.ERR_HTTP2_TOO_MANY_CUSTOM_SETTINGS();
}

/** Also the way to validate them. */
export function getPackedSettings(settings: Settings = {}): Buffer {
  check.object('settings', settings);
  const entries = new Map<number, number>();
  for (const [name, id, range] of KNOWN) {
    const value = settings[name];
    if (value !== undefined)
      entries.set(id, range ? within(name, value, range) : flag(name, value));
  }
  const custom = Object.entries(check.object('customSettings', settings.customSettings ?? {}));
  checkCustomCount(custom.length);
  for (const [id, value] of custom) {
    entries.set(
      within('customSettings:id', Number(id), [0, 0xffff]),
      within('customSettings:value', Number(value), [0, UINT32_MAX]),
    );
  }
  const packed = Buffer.alloc(entries.size * ENTRY_SIZE);
  let at = 0;
  for (const [id, value] of entries) at = packed.writeUInt32BE(value, packed.writeUInt16BE(id, at));
  return packed;
}

/** A copy of `settings` with a frame's entries applied. Of unknown ones it takes those `wanted`. */
export function applied(
  settings: Settings,
  packed: Buffer,
  wanted: (id: number) => boolean,
): Settings {
  const result = { ...settings };
  for (let at = 0; at < packed.length; at += ENTRY_SIZE) {
    const id = packed.readUInt16BE(at);
    const value = packed.readUInt32BE(at + 2);
    const rows = KNOWN.filter((row) => row[1] === id);
    for (const [name, , range] of rows) result[name] = range ? value : value !== 0;
    if (rows.length === 0 && wanted(id))
      result.customSettings = { ...result.customSettings, [id]: value };
  }
  return result;
}

export function getUnpackedSettings(
  packed: Uint8Array,
  options?: { validate?: boolean },
): Settings {
  if (!ArrayBuffer.isView(packed) || packed.length === undefined) {
    throw errors.ERR_INVALID_ARG_TYPE('buf', ['Buffer', 'TypedArray'], packed);
  }
  if (packed.length % ENTRY_SIZE !== 0) throw h2Errors.ERR_HTTP2_INVALID_PACKED_SETTINGS_LENGTH();
  const settings = applied({}, Buffer.from(packed), () => true);
  if (options?.validate) getPackedSettings(settings);
  return settings;
}

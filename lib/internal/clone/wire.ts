// The part of V8's wire format that the library reads and writes by itself.

export const Tag = {
  version: 0xff,
  undefined: 0x5f,
  null: 0x30,
  true: 0x54,
  false: 0x46,
  int32: 0x49,
  double: 0x4e,
  latin1: 0x22,
  object: 0x6f,
  endObject: 0x7b,
  array: 0x41,
  endArray: 0x24,
} as const;

export const VERSION = 15;
export const HEADER_SIZE = 2;

/** Message::capacity, in src/native/messaging/mailbox.hpp. */
export const CAPACITY = 239;

/** Native code copies each small message to here, or from here. */
export const scratch = new Uint8Array(256);
export const numbers = new DataView(scratch.buffer);

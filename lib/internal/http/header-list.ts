// The headers of a message to be sent. There are few, so a list beats a table.
import type { FieldName } from 'gyre:internal/http/field-names';

export type HeaderValue = string | number | readonly string[];

export class Header {
  name: FieldName;
  value: HeaderValue;

  constructor(name: FieldName, value: HeaderValue) {
    this.name = name;
    this.value = value;
  }
}

export function indexOf(list: readonly Header[] | null, key: string): number {
  if (list === null) return -1;
  for (let i = 0; i < list.length; i++) if (list[i].name.key === key) return i;
  return -1;
}

export function find(list: readonly Header[] | null, key: string): Header | undefined {
  const index = indexOf(list, key);
  return index < 0 ? undefined : (list as Header[])[index];
}

// MIME types, parsed and written as the WHATWG MIME Sniffing standard says.
import { defineErrors } from 'gyre:internal/errors';

const errors = defineErrors({
  ERR_INVALID_MIME_SYNTAX: [
    TypeError,
    (part: string, text: string, at: number) =>
      `The MIME syntax for a ${part} in "${text}" is invalid${at === -1 ? '' : ` at ${at}`}`,
  ],
});

const NOT_TOKEN = /[^!#$%&'*+\-.^_`|~A-Za-z0-9]/;
const NOT_QUOTABLE = /[^\t -~\x80-\xff]/;
const LEADING_SPACE = /^[ \t\r\n]+/;
const TRAILING_SPACE = /(?<![ \t\r\n])[ \t\r\n]+$/;
const PARAMETER = /;[ \t\r\n]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.?)*)"?[^;]*|([^;]*)))?/gs;

const lowerCase = (text: unknown): string =>
  `${text}`.replace(/[A-Z]+/g, (run) => run.toLowerCase());
const isToken = (text: string): boolean => text !== '' && !NOT_TOKEN.test(text);

function checkedToken(part: string, token: string, within = token): string {
  if (!isToken(token)) throw errors.ERR_INVALID_MIME_SYNTAX(part, within, token.search(NOT_TOKEN));
  return token.toLowerCase();
}

export class MIMEParams {
  readonly #values = new Map<string, string>();

  delete(name: string): void {
    this.#values.delete(lowerCase(name));
  }

  get(name: string): string | null {
    return this.#values.get(lowerCase(name)) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(lowerCase(name));
  }

  set(name: string, value: string): void {
    const key = checkedToken('parameter name', `${name}`);
    const text = `${value}`;
    const at = text.search(NOT_QUOTABLE);
    if (at !== -1) throw errors.ERR_INVALID_MIME_SYNTAX('parameter value', text, at);
    this.#values.set(key, text);
  }

  *entries(): Generator<[string, string]> {
    yield* this.#values;
  }

  *keys(): Generator<string> {
    yield* this.#values.keys();
  }

  *values(): Generator<string> {
    yield* this.#values.values();
  }

  toString(): string {
    const written = (value: string): string =>
      isToken(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
    return Array.from(this.#values, ([name, value]) => `${name}=${written(value)}`).join(';');
  }

  toJSON(): string {
    return this.toString();
  }
}

Object.defineProperty(MIMEParams.prototype, Symbol.iterator, {
  value: MIMEParams.prototype.entries,
  writable: true,
  configurable: true,
});

export class MIMEType {
  #type: string;
  #subtype: string;
  readonly #params = new MIMEParams();

  /** Null where the constructor would throw. */
  static parse(input: string): MIMEType | null {
    const text = `${input}`;
    try {
      return new MIMEType(text);
    } catch {
      return null;
    }
  }

  constructor(input: string) {
    const whole = `${input}`;
    const text = whole.replace(LEADING_SPACE, '').replace(TRAILING_SPACE, '');
    const [, type, subtype, rest] = /^([^/]*)(?:\/([^;]*))?(.*)/s.exec(text) as string[];
    this.#type = checkedToken('type', type, whole);
    if (subtype === undefined) throw errors.ERR_INVALID_MIME_SYNTAX('type', whole, -1);
    this.#subtype = checkedToken('subtype', subtype.replace(TRAILING_SPACE, ''), whole);
    for (const [, name, quoted, bare] of rest.matchAll(PARAMETER)) {
      const value =
        quoted?.replace(/\\(.)/gs, '$1') ?? (bare?.replace(TRAILING_SPACE, '') || undefined);
      if (value === undefined || !isToken(name) || NOT_QUOTABLE.test(value)) continue;
      if (!this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(type: string) {
    this.#type = checkedToken('type', `${type}`);
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(subtype: string) {
    this.#subtype = checkedToken('subtype', `${subtype}`);
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    const params = this.#params.toString();
    return params === '' ? this.essence : `${this.essence};${params}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

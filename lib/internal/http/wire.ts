// What HTTP runs over, and its limits.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { once } from 'gyre:internal/lazy';
import type { Socket } from 'gyre:internal/net/socket';
import { flagValue, hasFlag } from 'gyre:internal/options';
import type { Duplex } from 'gyre:internal/stream/duplex';

type SocketExtras =
  | '_handle'
  | '_writeGeneric'
  | '_hadError'
  | 'connecting'
  | 'destroySoon'
  | 'ref'
  | 'setKeepAlive'
  | 'setNoDelay'
  | 'setTimeout'
  | 'timeout'
  | 'unref';

/** Usually a net.Socket, but any Duplex will do. */
export type Wire = Duplex &
  Partial<Pick<Socket, SocketExtras>> & {
    /** The message that has the right to write. Packages read it. */
    _httpMessage?: object | null;
    parser?: object | null;
  };

/** Closes once what was written has left. */
export function closeSoon(wire: Wire): void {
  if (wire.destroySoon) wire.destroySoon();
  else wire.end();
}

export interface ParserSettings {
  maxHeaderSize?: number;
  insecureHTTPParser?: boolean;
  httpValidation?: string;
}

export function checkParserSettings(given: ParserSettings): ParserSettings {
  const { maxHeaderSize, insecureHTTPParser, httpValidation } = given;
  if (maxHeaderSize !== undefined)
    check.integer('maxHeaderSize', maxHeaderSize, check.NON_NEGATIVE);
  if (insecureHTTPParser !== undefined)
    check.boolean('options.insecureHTTPParser', insecureHTTPParser);
  if (httpValidation !== undefined) {
    const name = 'options.httpValidation';
    check.oneOf(name, httpValidation, ['strict', 'relaxed', 'insecure']);
    if (insecureHTTPParser !== undefined) {
      const clash = 'cannot be used together with options.insecureHTTPParser';
      throw errors.ERR_INVALID_ARG_VALUE(name, httpValidation, clash);
    }
  }
  return { maxHeaderSize, insecureHTTPParser, httpValidation };
}

export const defaultHeadLimit = once(() =>
  Number(flagValue('--max-http-header-size') ?? 16 * 1024),
);
const lenientByDefault = once(() => hasFlag('--insecure-http-parser'));

export const headLimit = (given: ParserSettings): number =>
  given.maxHeaderSize || defaultHeadLimit();
export const isLenient = (given: ParserSettings): boolean =>
  given.httpValidation
    ? given.httpValidation === 'insecure'
    : (given.insecureHTTPParser ?? lenientByDefault());
/** Whether the headers that it sends may have control characters. */
export const isRelaxed = (given: ParserSettings): boolean =>
  given.httpValidation === 'relaxed' || isLenient(given);

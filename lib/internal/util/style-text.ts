// util.styleText
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { wantsColor } from 'gyre:internal/util/color-support';
import { colors } from 'gyre:internal/util/colors';
import { isObject } from 'gyre:internal/util/kind';

const host = lazy(() => import('gyre:internal/process/process'));

const STREAM_METHODS = ['write', 'pipe', 'getReader', 'getWriter'];
/** Bold and dim add up, and this ends both, so it must be sent before either is restored. */
const NORMAL_INTENSITY = 22;

function attributeOf(format: unknown): [on: number | string, off: number] {
  if (typeof format !== 'string' || !format.startsWith('#')) {
    const known = typeof format === 'string' ? colors[format] : undefined;
    if (known === undefined) check.oneOf('format', format, Object.getOwnPropertyNames(colors));
    return known ?? [0, 0];
  }
  if (!/^#([\da-f]{3}){1,2}$/i.test(format)) {
    throw errors.ERR_INVALID_ARG_VALUE(
      'format',
      format,
      'must be a valid hex color (#RGB or #RRGGBB)',
    );
  }
  const digits = format.length === 4 ? format.slice(1).replace(/./g, '$&$&') : format.slice(1);
  return [`38;2;${Uint8Array.fromHex(digits).join(';')}`, 39];
}

function showsColor(stream: unknown): boolean {
  if (isObject(stream) && STREAM_METHODS.some((name) => typeof stream[name] === 'function')) {
    return wantsColor(stream);
  }
  throw errors.ERR_INVALID_ARG_TYPE(
    'stream',
    ['ReadableStream', 'WritableStream', 'Stream'],
    stream,
  );
}

export function styleText(
  format: string | string[],
  text: string,
  options: { validateStream?: boolean; stream?: object } = {},
): string {
  check.string('text', text);
  const { validateStream = true, stream } = check.object('options', options);
  const plain =
    check.boolean('options.validateStream', validateStream) &&
    !showsColor(stream ?? host().process.stdout);
  const names = Array.isArray(format) ? format : [format];
  const attributes = names.filter((name) => name !== 'none').map(attributeOf);
  if (plain) return text;

  let before = '';
  let inside = text;
  let after = '';
  for (const [on, off] of attributes) {
    const start = `\x1b[${on}m`;
    const end = `\x1b[${off}m`;
    // Styled text within this one must not end this one's style.
    const restore = off === NORMAL_INTENSITY ? end + start : start;
    if (inside.includes('\x1b')) {
      inside = inside.replaceAll(end, (_end, at, whole) =>
        at + end.length < whole.length ? restore : end,
      );
    }
    before += start;
    after = end + after;
  }
  return before + inside + after;
}

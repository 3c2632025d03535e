// Runs TypeScript by blanking out its types, which leaves every position where it was.
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { failures } from 'gyre:internal/modules/errors';
import { extensions, warnExperimental } from 'gyre:internal/modules/host';
import { toBytes, toText } from 'gyre:internal/modules/load';

const amaro = lazy(() => import('amaro'));

/** What amaro throws. */
interface Diagnostic {
  code?: string;
  message: string;
  snippet: string;
  startLine: number;
}

function strip(text: string, filename: string): string {
  try {
    return amaro().transformSync(text, { mode: 'strip-only', filename }).code;
  } catch (thrown) {
    const { code, message, snippet, startLine } = thrown as Diagnostic;
    if (code !== 'UnsupportedSyntax' && code !== 'InvalidSyntax') throw thrown;
    const error =
      code === 'InvalidSyntax'
        ? failures.ERR_INVALID_TYPESCRIPT_SYNTAX(message)
        : failures.ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX(message);
    error.stack = `${filename}:${startLine}\n${snippet}\n${error.stack}`;
    throw error;
  }
}

function stripThroughCache(text: string, filename: string): string {
  const slot = extensions.compileCache?.open(`${filename} stripped`, text);
  if (slot?.cache !== undefined) return toText(slot.cache);
  const stripped = strip(text, filename);
  slot?.store(() => toBytes(stripped));
  return stripped;
}

/** A file is stripped to learn its format, and then at once to be compiled. */
const latest = { text: '', stripped: '' };

export function stripFile(text: string, filename: string): string {
  if (filename.includes('/node_modules/')) {
    throw failures.ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING(filename);
  }
  if (text !== latest.text)
    Object.assign(latest, { stripped: stripThroughCache(text, filename), text });
  return latest.stripped;
}

export function tryStrip(text: string): string | undefined {
  try {
    return strip(text, '');
  } catch {
    return undefined;
  }
}

/** "module-typescript" becomes "module", and plain "typescript" undefined. */
export function formatOnceStripped(format: string): string | undefined {
  return format === 'typescript' ? undefined : format.slice(0, format.indexOf('-'));
}

export function stripTypeScriptTypes(
  code: string,
  options: { mode?: string; sourceMap?: boolean; sourceUrl?: string } = {},
): string {
  warnExperimental('stripTypeScriptTypes');
  check.string('code', code);
  const { mode = 'strip', sourceMap = false, sourceUrl = '' } = check.object('options', options);
  check.oneOf('options.mode', mode, ['strip']);
  if (check.boolean('options.sourceMap', sourceMap)) {
    throw errors.ERR_INVALID_ARG_VALUE(
      'options.sourceMap',
      sourceMap,
      'must be one of: false, undefined',
    );
  }
  const stripped = strip(code, check.string('options.sourceUrl', sourceUrl));
  return sourceUrl === '' ? stripped : `${stripped}\n\n//# sourceURL=${sourceUrl}`;
}

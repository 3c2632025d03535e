// The text that an uncaught exception leaves on stderr: the source line, the error, the version.
import { lazy } from 'gyre:internal/lazy';
import { extensions } from 'gyre:internal/modules/host';
import { hasFlag } from 'gyre:internal/options';
import { versions } from 'gyre:internal/process/identity';
import { isTerminal } from 'gyre:internal/process/stdio';
import type { Site } from 'gyre:internal/uncaught';
import * as native from 'gyre:native/process';

const inspection = lazy(() => import('gyre:internal/util/inspect'));
const diagnosis = lazy(() => import('gyre:internal/process/report'));

/** A minified bundle is one line, of which only the part around the throw is shown. */
const WIDEST_EXCERPT = 1000;

function excerpt({ file, line, source, start, end }: Site): string {
  const from = source.length > WIDEST_EXCERPT ? Math.max(0, start - WIDEST_EXCERPT / 2) : 0;
  const shown = source.slice(from, from + WIDEST_EXCERPT);
  const indent = shown.slice(0, start - from).replace(/[^\t]/g, ' ');
  const width = Math.max(1, Math.min(end - from, shown.length) - indent.length);
  return `${file}:${line}\n${shown}\n${indent}${'^'.repeat(width)}\n`;
}

function wantsColors(): boolean {
  const forced = native.getVariable('FORCE_COLOR');
  if (forced !== undefined) return ['', '1', '2', '3', 'true'].includes(forced);
  const refused = native.getVariable('NO_COLOR') || native.getVariable('NODE_DISABLE_COLORS');
  return isTerminal(2) && !refused && native.getVariable('TERM') !== 'dumb';
}

export function describeValue(error: unknown): string {
  if (Object(error) !== error) return String(error);
  try {
    return inspection().inspect(error, { colors: wantsColors(), customInspect: false, depth: 5 });
  } catch {
    // A getter may throw, and so may the next attempt.
  }
  try {
    return String((error as Error).stack ?? error);
  } catch {
    return '<an exception that cannot be shown>';
  }
}

export function describeDeath(error: unknown, site: Site | undefined): string {
  const value = describeValue(error);
  // The library's own source means nothing to the reader, and a syntax error brings its excerpt.
  const quoted =
    site !== undefined &&
    !site.file.startsWith('node:') &&
    !value.startsWith(`${site.file}:${site.line}\n`);
  const where = quoted ? excerpt(extensions.mapSite?.(site) ?? site) : '';
  const body = Error.isError(error) ? `${where && `${where}\n`}${value}` : `\n${where}${value}`;
  const origin =
    site && hasFlag('--trace-uncaught')
      ? `\nThrown at:\n    at ${site.file}:${site.line}:${site.start + 1}`
      : '';
  return `${body}${origin}\n\nNode.js v${versions.node} (gyre ${versions.gyre})\n`;
}

export function reportIfAsked(error: unknown): void {
  diagnosis().reportUncaughtException(error);
}

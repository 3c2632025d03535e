// What becomes of a 'warning' event unless the program removes the listener.
import { lazy } from 'gyre:internal/lazy';
import { flagValue, flagValues } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import { writeDirect } from 'gyre:internal/process/stdio';
import type { Warning } from 'gyre:internal/process/warning';

const fs = lazy(() => import('gyre:node/fs'));

let hinted = false;

function describe(warning: Warning, isDeprecation: boolean): string {
  const traced = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const summarise =
    typeof warning.toString === 'function' ? warning.toString : Error.prototype.toString;
  const body = traced && warning.stack ? warning.stack : summarise.call(warning);
  const lines = [`(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ''}${body}`];
  if (typeof warning.detail === 'string') lines.push(warning.detail);
  if (!traced && !hinted) {
    hinted = true;
    const command = `${process.argv0.split('/').at(-1)} --trace-${isDeprecation ? 'deprecation' : 'warnings'}`;
    lines.push(`(Use \`${command} ...\` to show where the warning was created)`);
  }
  return `${lines.join('\n')}\n`;
}

function redirect(text: string): boolean {
  const file = flagValue('--redirect-warnings') ?? process.env.NODE_REDIRECT_WARNINGS;
  if (!file) return false;
  try {
    fs().default.appendFileSync(file, text);
    return true;
  } catch {
    return false;
  }
}

export function printWarning(warning: Warning): void {
  if (!(warning instanceof Error)) return;
  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  const disabled = flagValues('--disable-warning');
  if (disabled.some((name) => name === warning.name || name === warning.code)) return;
  const text = describe(warning, isDeprecation);
  if (!redirect(text) && !writeDirect(2, text)) process.stderr.write(text);
}

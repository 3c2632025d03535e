// Variables from a .env file. One that is already set keeps its value.
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import { printError } from 'gyre:internal/process/stdio';
import { parseEnv } from 'gyre:internal/util/parse-env';
import fs from 'gyre:node/fs';

type Path = Parameters<typeof fs.readFileSync>[0];

function read(path: Path): Record<string, string> {
  return parseEnv(`${fs.readFileSync(path, 'utf8')}`.replace(/^\uFEFF/, ''));
}

function adopt(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!Object.hasOwn(process.env, name)) process.env[name] = value;
  }
}

export function loadEnvFile(path?: Path): void {
  adopt(read(path ?? '.env'));
}

/** A later file overrides an earlier one. Returns what went wrong, if anything did. */
export function loadFromFlags(): string | undefined {
  const variables: Record<string, string> = Object.create(null);
  for (const [flag, path] of launch().flags) {
    if (flag !== '--env-file' && flag !== '--env-file-if-exists') continue;
    try {
      Object.assign(variables, read(path));
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      if (code !== 'ENOENT') return `${path}: ${message}`;
      if (flag === '--env-file') return `${path}: not found`;
      printError(`${path} not found. Continuing without it.\n`);
    }
  }
  adopt(variables);
  return undefined;
}

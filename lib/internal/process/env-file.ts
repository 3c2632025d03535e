// Variables from a .env file. One that is already set keeps its value.
import { launch } from 'gyre:internal/options';
import { process } from 'gyre:internal/process/object';
import { printError } from 'gyre:internal/process/stdio';
import { parseEnv } from 'gyre:internal/util/parse-env';
import fs from 'gyre:node/fs';

type Path = Parameters<typeof fs.readFileSync>[0];

const INVALID_ARGUMENT = 9;
const FLAG_VARIABLES = ['NODE_OPTIONS', 'GYRE_OPTIONS'];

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

function refuse(problem: string): void {
  printError(`${process.argv0}: ${problem}\n`);
  process.reallyExit(INVALID_ARGUMENT);
}

/** Flags are read before V8 starts, so those from a file need a fresh start, which inherits them. */
function restart(): void {
  const { argv0, command, execArgv, arguments: rest } = launch();
  const words = [argv0, ...(command ? [command] : []), ...execArgv, '--', ...rest];
  process.execve(process.execPath, words);
}

/** A later file overrides an earlier one. */
export function loadFromFlags(): void {
  const variables: Record<string, string> = Object.create(null);
  const missing: string[] = [];
  for (const [flag, path] of launch().flags) {
    if (flag !== '--env-file' && flag !== '--env-file-if-exists') continue;
    try {
      Object.assign(variables, read(path));
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      if (code !== 'ENOENT') refuse(`${path}: ${message}`);
      else if (flag === '--env-file') refuse(`${path}: not found`);
      else missing.push(path);
    }
  }
  const bringsFlags = FLAG_VARIABLES.some((name) => variables[name] && !(name in process.env));
  adopt(variables);
  if (bringsFlags) restart();
  for (const path of missing) printError(`${path} not found. Continuing without it.\n`);
}

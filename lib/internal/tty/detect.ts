// Whether a descriptor is a terminal, and how many colours the environment says it shows.
import * as check from 'gyre:internal/check';
import { lazy } from 'gyre:internal/lazy';
import { descriptorKind } from 'gyre:native/stream';

const host = lazy(() => import('gyre:internal/process/process'));

type Environment = Record<string, string | undefined>;

export function isatty(fd: number): boolean {
  return typeof fd === 'number' && fd === (fd | 0) && fd >= 0 && descriptorKind(fd) === 'tty';
}

const FORCED = new Map([
  ['', 4],
  ['1', 4],
  ['true', 4],
  ['2', 8],
  ['3', 24],
]);

/** The first row whose variable is set and matches gives the bits of colour. */
const CLUES: [variable: string, pattern: RegExp, depth: number][] = [
  ['NODE_DISABLE_COLORS', /./, 1],
  ['NO_COLOR', /./, 1],
  ['TERM', /^dumb$/, 1],
  ['TMUX', /./, 24],
  ['TEAMCITY_VERSION', /^(9\.0*[1-9]|\d\d)/, 4],
  ['TEAMCITY_VERSION', /^/, 1],
  ['TERM_PROGRAM', /^(HyperTerm|MacTerm)$/, 24],
  ['TERM_PROGRAM', /^Apple_Terminal$/, 8],
  ['COLORTERM', /^(truecolor|24bit)$/, 24],
  ['TERM', /truecolor|^(mosh|rxvt-unicode-24bit|terminator|xterm-kitty)$/i, 24],
  ['TERM', /^xterm-256/, 8],
  ['TERM', /ansi|color|linux|direct|^(con\d*x\d|rxvt|screen|xterm|vt100|vt220)/i, 4],
  [
    'TERM',
    /^(cons25|console|cygwin|dtterm|eterm|gnome|hurd|jfbterm|konsole|kterm|mlterm|putty|st)$/i,
    4,
  ],
  ['COLORTERM', /./, 4],
];

const BUILD_SERVICES = {
  24: ['CIRCLECI', 'GITEA_ACTIONS', 'GITHUB_ACTIONS'],
  8: ['APPVEYOR', 'BUILDKITE', 'DRONE', 'GITLAB_CI', 'TRAVIS'],
};

function buildServiceDepth(env: Environment): number {
  const found = Object.entries(BUILD_SERVICES).find(([, names]) =>
    names.some((name) => name in env),
  );
  return found ? Number(found[0]) : env.CI_NAME === 'codeship' ? 8 : 1;
}

export function getColorDepth(env: Environment = host().process.env): number {
  if (env.FORCE_COLOR !== undefined) return FORCED.get(env.FORCE_COLOR) ?? 1;
  const [variable, , depth = 1] =
    CLUES.find(([name, pattern]) => env[name] !== undefined && pattern.test(env[name])) ?? [];
  const decided = variable === 'TMUX' || (variable !== undefined && depth === 1);
  if (decided) return depth;
  if ('TF_BUILD' in env && 'AGENT_NAME' in env) return 4;
  if ('CI' in env) return buildServiceDepth(env);
  if (env.TERM_PROGRAM !== 'iTerm.app') return depth;
  return Number.parseInt(env.TERM_PROGRAM_VERSION ?? '', 10) >= 3 ? 24 : 8;
}

export function hasColors(count?: number | Environment, env?: Environment): boolean {
  const countless =
    env === undefined && (count === undefined || (typeof count === 'object' && count !== null));
  if (countless) return 2 ** getColorDepth(count) >= 16;
  return check.integer('count', count, { min: 2 }) <= 2 ** getColorDepth(env);
}

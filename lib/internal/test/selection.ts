// Which tests run, going by their names and by `only`.
import { errors } from 'gyre:internal/errors';
import type { Unit } from 'gyre:internal/test/unit';
import { isRegExp } from 'gyre:internal/util/types';

export interface Selection {
  names: RegExp[];
  skippedNames: RegExp[];
  /** Whether nothing runs unless marked, marks are heeded if there are any, or they are ignored. */
  only: 'required' | 'heeded' | 'ignored';
}

/** Text may be a bare pattern or a literal with flags, such as "/name/i". */
export function patternOf(name: string, given: unknown): RegExp {
  if (isRegExp(given)) return given;
  if (typeof given !== 'string')
    throw errors.ERR_INVALID_ARG_TYPE(name, ['string', 'RegExp'], given);
  const [, source = given, flags] = /^\/(.*)\/([a-z]*)$/.exec(given) ?? [];
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw errors.ERR_INVALID_ARG_VALUE(
      name,
      given,
      `is an invalid regular expression. ${(error as Error).message}`,
    );
  }
}

function matches(unit: Unit, patterns: RegExp[]): boolean {
  const lineage = unit.lineage();
  const names = [...lineage.map(({ name }) => name), lineage.map(({ name }) => name).join(' ')];
  return patterns.some((pattern) => names.some((name) => name.search(pattern) !== -1));
}

function isWantedByOnly(unit: Unit, parent: Unit, { only }: Selection): boolean {
  if (only === 'ignored' || unit.holdsOnly) return true;
  if (parent.runOnly || (parent.kind === 'root' && only === 'required')) return false;
  return parent.kind === 'test' || !parent.hasOnlyInside;
}

/** A suite must have been built. */
export function isSelected(unit: Unit, selection: Selection): boolean {
  const { names, skippedNames } = selection;
  if (unit.parent !== undefined && !isWantedByOnly(unit, unit.parent, selection)) return false;
  if (names.length + skippedNames.length === 0) return true;
  if (matches(unit, skippedNames)) return false;
  if (unit.children.length > 0) return unit.children.some((child) => isSelected(child, selection));
  return names.length === 0 || matches(unit, names);
}

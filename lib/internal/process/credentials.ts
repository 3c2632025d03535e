// The user and the groups that the process runs as.
import * as check from 'gyre:internal/check';
import { defineErrors, errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { requireMainThread } from 'gyre:internal/process/object';
import * as native from 'gyre:native/process';

const systemErrors = lazy(() => import('gyre:internal/util/system-errors'));

const own = defineErrors({
  ERR_UNKNOWN_CREDENTIAL: [
    Error,
    (kind: string, id: Id) => `${kind} identifier does not exist: ${id}`,
  ],
});

type Id = number | string;

// The values of system::Identity.
const USER = 0;
const EFFECTIVE_USER = 1;
const GROUP = 2;
const EFFECTIVE_GROUP = 3;

function checkId(name: string, id: unknown): Id {
  if (typeof id === 'number') return check.integer(name, id, check.UINT32);
  if (typeof id === 'string') return id;
  throw errors.ERR_INVALID_ARG_TYPE(name, ['number', 'string'], id);
}

function resolve(kind: 'User' | 'Group', id: Id): number {
  if (typeof id === 'number') return id;
  const found = kind === 'User' ? native.userId(id) : native.groupId(id);
  if (found === undefined) throw own.ERR_UNKNOWN_CREDENTIAL(kind, id);
  return found;
}

/** Node words these failures as "EPERM, Operation not permitted". */
function change(action: () => void): void {
  try {
    action();
  } catch (thrown) {
    const error = thrown as Error & { code: string; errno: number };
    const meaning = systemErrors().getSystemErrorMessage(error.errno);
    error.message = `${error.code}, ${meaning[0].toUpperCase()}${meaning.slice(1)}`;
    throw error;
  }
}

function setter(name: string, which: number): (id: Id) => void {
  return (id) => {
    requireMainThread(`process.${name}()`);
    const number = resolve(which < GROUP ? 'User' : 'Group', checkId('id', id));
    change(() => native.setIdentity(which, number));
  };
}

export const credentials = {
  getuid: (): number => native.identity(USER),
  geteuid: (): number => native.identity(EFFECTIVE_USER),
  getgid: (): number => native.identity(GROUP),
  getegid: (): number => native.identity(EFFECTIVE_GROUP),
  getgroups: (): number[] => native.groups(),
  setuid: setter('setuid', USER),
  seteuid: setter('seteuid', EFFECTIVE_USER),
  setgid: setter('setgid', GROUP),
  setegid: setter('setegid', EFFECTIVE_GROUP),

  setgroups(groups: Id[]): void {
    requireMainThread('process.setgroups()');
    const ids = Array.from(check.array('groups', groups), (id, i) => checkId(`groups[${i}]`, id));
    const numbers = ids.map((id) => resolve('Group', id));
    change(() => native.setGroups(numbers));
  },

  initgroups(user: Id, extraGroup: Id): void {
    requireMainThread('process.initgroups()');
    checkId('user', user);
    const group = resolve('Group', checkId('extraGroup', extraGroup));
    const name = typeof user === 'string' ? user : native.userName(user);
    if (name === undefined) throw own.ERR_UNKNOWN_CREDENTIAL('User', user);
    change(() => native.initGroups(name, group));
  },
};

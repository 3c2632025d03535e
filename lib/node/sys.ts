// node:sys, the former name of node:util.
import { onStart } from 'gyre:internal/lazy';
import { emitWarning } from 'gyre:internal/process/warning';
import util from 'gyre:node/util';

onStart(() => emitWarning('sys is deprecated. Use util instead.', 'DeprecationWarning', 'DEP0025'));

export default util;

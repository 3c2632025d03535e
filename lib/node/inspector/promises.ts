// node:inspector/promises
import { PromiseSession } from 'gyre:internal/inspector/session';
import inspector from 'gyre:node/inspector';

export default { ...inspector, Session: PromiseSession };

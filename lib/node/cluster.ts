// node:cluster
import { lazy } from 'gyre:internal/lazy';
import { sharing } from 'gyre:internal/net/sharing';

const child = lazy(() => import('gyre:internal/cluster/child'));
const primary = lazy(() => import('gyre:internal/cluster/primary'));

export default sharing.broker === undefined ? primary().cluster : child().cluster;

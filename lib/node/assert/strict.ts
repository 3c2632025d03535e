// node:assert/strict
import { strict } from 'gyre:internal/assert/assert';

export default strict;

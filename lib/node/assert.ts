// node:assert
import { assert } from 'gyre:internal/assert/assert';

export default assert;

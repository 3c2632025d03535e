// node:punycode
import { applicationWarning } from 'gyre:internal/application-warning';
import { onStart } from 'gyre:internal/lazy';
import * as punycode from 'gyre:internal/url/punycode';

onStart(
  applicationWarning(
    'DEP0040',
    'The `punycode` module is deprecated. Please use a userland alternative instead.',
  ),
);

export default { version: '2.1.0', ...punycode };

// node:_http_common, which packages take Node's checks of header fields from.
import { notBuilt } from 'gyre:internal/errors';
import { breaksLine, isToken } from 'gyre:internal/http/field-names';
import { METHODS } from 'gyre:internal/http/head';

export default {
  _checkInvalidHeaderChar: (value: unknown): boolean => breaksLine(`${value}`),
  _checkIsHttpToken: isToken,
  CRLF: '\r\n',
  methods: METHODS,
  HTTPParser: notBuilt('_http_common.HTTPParser'),
};

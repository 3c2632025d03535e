// node:url
import { domainToASCII, domainToUnicode, urlToHttpOptions } from 'gyre:internal/url/convert';
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from 'gyre:internal/url/file';
import * as legacy from 'gyre:internal/url/legacy';
import { URL, URLPattern, URLSearchParams } from 'gyre:web/url';

export default {
  ...legacy,
  URL,
  URLPattern,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};

// node:querystring
import { querystring } from 'gyre:internal/url/querystring';

export default querystring;

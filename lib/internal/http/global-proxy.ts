// http.setGlobalProxyFromEnv(): new global agents for http, https and fetch.
import * as check from 'gyre:internal/check';
import * as plain from 'gyre:internal/http/agent';
import { httpErrors } from 'gyre:internal/http/errors';
import { type ProxyEnv, proxyVariable } from 'gyre:internal/http/proxy-env';
import * as secure from 'gyre:internal/https/agent';
import { process } from 'gyre:internal/process/process';
import { useProxies } from 'gyre:web/fetch';
import { URL } from 'gyre:web/url';

/** Returns a function that puts back what was there. */
export function setGlobalProxyFromEnv(proxyEnv: ProxyEnv = process.env): () => void {
  check.object('proxyEnv', proxyEnv);
  const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy'].map((name) => {
    const url = proxyVariable(proxyEnv, name);
    if (url && !URL.canParse(url)) throw httpErrors.ERR_PROXY_INVALID_CONFIG(`Invalid ${name}`);
    return url;
  });
  if (!httpProxy && !httpsProxy) return () => {};
  const options = plain.globalAgentOptions(proxyEnv);
  const before = [plain.global.agent, secure.global.agent] as const;
  const after = [new plain.Agent(options), new secure.Agent(options)] as const;
  const restoreFetch = useProxies(proxyEnv);
  [plain.global.agent, secure.global.agent] = after;
  return () => {
    [plain.global.agent, secure.global.agent] = before;
    restoreFetch();
  };
}

// What gyre says it is: the Node release that it matches, and how it was built.
import * as native from 'gyre:native/process';

const [node, gyre, v8, openssl] = native.versions();

export const version = `v${node}`;
export const arch = native.architecture();
export const platform: string = 'linux';

/** Packages test these for features, so each names the interface offered, whoever implements it. */
export const versions = {
  node,
  gyre,
  ares: '1.34.8',
  brotli: '1.2.1',
  cldr: '48.0',
  icu: '78.3',
  modules: '147',
  napi: '10',
  nghttp2: '1.68.1',
  openssl,
  undici: '8.14.1',
  unicode: '17.0',
  uv: '1.52.1',
  v8,
  zlib: '1.3.2',
  zstd: '1.5.7',
};
for (const name of Object.keys(versions))
  Object.defineProperty(versions, name, { writable: false });

export const release = { name: 'node' };

export const features = {
  inspector: false,
  debug: false,
  uv: true,
  ipv6: true,
  tls_alpn: true,
  tls_sni: true,
  tls_ocsp: true,
  tls: true,
  openssl_is_boringssl: false,
  cached_builtins: true,
  require_module: true,
  dtls: false,
  quic: false,
  typescript: 'strip',
};

export const config = Object.freeze({
  target_defaults: Object.freeze({ default_configuration: 'Release' }),
  variables: Object.freeze({
    asan: 0,
    host_arch: arch,
    target_arch: arch,
    napi_build_version: versions.napi,
    node_module_version: Number(versions.modules),
    node_shared: false,
    node_shared_openssl: true,
    node_use_amaro: true,
    node_use_openssl: true,
    v8_enable_i18n_support: 1,
    v8_enable_inspector: 0,
  }),
});

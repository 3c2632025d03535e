// The errors of node:crypto.
import { defineErrors } from 'gyre:internal/errors';

const said = (message: string): string => message;

export const cryptoErrors = defineErrors({
  ERR_CRYPTO_ECDH_INVALID_FORMAT: [
    TypeError,
    (format: unknown) => `Invalid ECDH format: ${format}`,
  ],
  ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY: [Error, 'Public key is not valid for specified curve'],
  ERR_CRYPTO_HASH_FINALIZED: [Error, 'Digest already called'],
  ERR_CRYPTO_INCOMPATIBLE_KEY: [
    Error,
    (what: string, how: string) => `Incompatible ${what}: ${how}`,
  ],
  ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS: [Error, (how: string) => `The selected key encoding ${how}`],
  ERR_CRYPTO_INVALID_AUTH_TAG: [TypeError, said],
  ERR_CRYPTO_INVALID_CURVE: [TypeError, 'Invalid EC curve name'],
  ERR_CRYPTO_INVALID_DIGEST: [TypeError, said],
  ERR_CRYPTO_INVALID_IV: [TypeError, 'Invalid initialization vector'],
  ERR_CRYPTO_INVALID_JWK: [TypeError, said],
  ERR_CRYPTO_INVALID_KEYLEN: [RangeError, (message: string = 'Invalid key length') => message],
  ERR_CRYPTO_INVALID_KEYPAIR: [RangeError, said],
  ERR_CRYPTO_INVALID_KEYTYPE: [RangeError, said],
  ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE: [
    TypeError,
    (type: string, wanted: string) => `Invalid key object type ${type}, expected ${wanted}.`,
  ],
  ERR_CRYPTO_INVALID_MAC: [TypeError, (name: string) => `Invalid MAC: ${name}`],
  ERR_CRYPTO_INVALID_MESSAGELEN: [RangeError, 'Invalid message length'],
  ERR_CRYPTO_INVALID_SCRYPT_PARAMS: [
    RangeError,
    (why: string) => `Invalid scrypt params${why && `: ${why}`}`,
  ],
  ERR_CRYPTO_INVALID_STATE: [Error, said],
  ERR_CRYPTO_JWK_UNSUPPORTED_CURVE: [
    Error,
    (curve: unknown) => `Unsupported JWK EC curve: ${curve}.`,
  ],
  ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE: [Error, 'Unsupported JWK Key Type.'],
  ERR_CRYPTO_MAC_FINALIZED: [Error, 'MAC already finalized'],
  ERR_CRYPTO_OPERATION_FAILED: [Error, said],
  ERR_CRYPTO_SIGN_KEY_REQUIRED: [Error, 'No key provided to sign'],
  ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH: [RangeError, 'Input buffers must have the same byte length'],
  ERR_CRYPTO_UNKNOWN_CIPHER: [Error, 'Unknown cipher'],
  ERR_CRYPTO_UNSUPPORTED_OPERATION: [Error, said],
  ERR_MISSING_ARGS: [TypeError, said],
  ERR_OSSL_DH_BAD_GENERATOR: [Error, 'error:02800072:Diffie-Hellman routines::bad generator'],
  ERR_OSSL_EVP_INVALID_DIGEST: [Error, 'Invalid digest used'],
  ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH: [Error, said],
  ERR_OUT_OF_RANGE: [RangeError, said],
});

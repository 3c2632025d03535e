// crypto.Certificate, which reads the signed key and challenge that HTML's <keygen> produced.
import { Buffer } from 'gyre:internal/buffer/buffer';
import { callable } from 'gyre:internal/callable';
import { SIZES, toBuffer, toBytes } from 'gyre:internal/crypto/bytes';
import { cryptoErrors } from 'gyre:internal/crypto/errors';
import * as native from 'gyre:native/crypto';

function read(spkac: unknown, encoding: unknown): ReturnType<typeof native.readSpkac> {
  const bytes = toBytes('spkac', spkac, encoding);
  if (bytes.byteLength > SIZES.max) throw cryptoErrors.ERR_OUT_OF_RANGE('spkac is too large');
  return native.readSpkac(bytes);
}

class Shape {
  verifySpkac(spkac: unknown, encoding?: unknown): boolean {
    return read(spkac, encoding)?.isSigned ?? false;
  }

  exportPublicKey(spkac: unknown, encoding?: unknown): Buffer | '' {
    const request = read(spkac, encoding);
    return request === undefined ? '' : toBuffer(native.writePublic(request.key, 'spki', true));
  }

  exportChallenge(spkac: unknown, encoding?: unknown): Buffer | '' {
    const request = read(spkac, encoding);
    return request === undefined ? '' : Buffer.from(request.challenge);
  }
}

export const Certificate = callable(Shape, function Certificate(): unknown {
  return this instanceof Certificate ? undefined : Reflect.construct(Certificate, []);
});

Object.assign(Certificate, Shape.prototype);

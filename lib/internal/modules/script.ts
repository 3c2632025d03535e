// Classic scripts whose import() belongs to the main loader: --eval, and a patched Module.wrap.
import * as native from 'gyre:native/vm';

const UNLIMITED = { breakOnSigint: false, displayErrors: false };

/** Returns the function that runs it. */
export function compileScript(text: string, filename: string): () => unknown {
  const script = native.compileScript({ text, filename }, undefined)[0];
  return () => native.runScript(script, undefined, UNLIMITED);
}

// Preloaded, with --expose-gc, it frees whatever native code has forgotten to hold. See docs/testing.md.
setInterval(globalThis.gc, 5).unref();

// A loop must still be open to interrupts once V8 has optimised it.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { run } = require('../../support/gyre.js');

// V8 would compile in the background otherwise, and the limit might come first.
const OPTIMISED = ['--no-concurrent-recompilation', '--no-concurrent-osr'];

const LOOPS = [
  'for (;;) new Array(1000).fill(0);',
  'for (let x = 0; ; ) for (let i = 0; i < 1000; i++) x ^= i;',
];

for (const loop of LOOPS) {
  test(`a time limit ends ${loop}`, () => {
    const program = `vm.runInThisContext('(() => { ${loop} })()', { timeout: 300 })`;
    assert.match(run([...OPTIMISED, '-e', program]).stderr, /ERR_SCRIPT_EXECUTION_TIMEOUT/);
  });
}

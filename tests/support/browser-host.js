// Runs a function as the whole program of the browser host.
const assert = require('node:assert/strict');
const { runScript } = require('./script.js');

const IN_BROWSER = ['--host', 'browser'];

const runInBrowser = (program, flags = [], options = {}) =>
  runScript(program, [...IN_BROWSER, ...flags], options);

/** The lines that a run printed, which must have succeeded and said nothing on stderr. */
function linesOf({ status, stdout, stderr }) {
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout.split('\n').slice(0, -1);
}

const printedBy = (program, flags) => linesOf(runInBrowser(program, flags));

module.exports = { IN_BROWSER, linesOf, printedBy, runInBrowser };

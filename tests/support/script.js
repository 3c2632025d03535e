// Runs a function as the whole program of a new process.
const { spawn, spawnSync } = require('node:child_process');

const argumentsFor = (program, flags) => [...flags, '-e', `(${program})()`];

/** Waits for it, and gives its status, signal and output as text. */
function runScript(program, flags = [], options = {}) {
  const settings = { encoding: 'utf8', timeout: 60_000, ...options };
  return spawnSync(process.execPath, argumentsFor(program, flags), settings);
}

function startScript(program, options = {}) {
  return spawn(process.execPath, argumentsFor(program, []), options);
}

module.exports = { runScript, startScript };

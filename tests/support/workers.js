// Runs a function as the whole program of a worker.
const { Worker } = require('node:worker_threads');

/** The function is given node:worker_threads. */
function startWorker(program, options = {}) {
  return new Worker(`(${program})(require('node:worker_threads'))`, { eval: true, ...options });
}

/** All that the worker sends and throws, and its exit code. */
function outcomeOf(worker) {
  const outcome = { messages: [], errors: [] };
  worker.on('message', (message) => outcome.messages.push(message));
  worker.on('error', (error) => outcome.errors.push(error));
  return new Promise((resolve) => worker.on('exit', (code) => resolve({ ...outcome, code })));
}

module.exports = { outcomeOf, startWorker };

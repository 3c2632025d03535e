// Explores programs, and replays what is found.
const assert = require('node:assert/strict');
const { makeProject } = require('./project.js');

/** A program's text, from a function whose body it is. */
function bodyOf(program) {
  const text = `${program}`;
  return text.slice(text.indexOf('{') + 1, -1).replace(/^\n/, '');
}

/** A project whose main.js is the function's body. */
function projectOf(t, program) {
  return makeProject(t, { 'main.js': bodyOf(program) });
}

/** Without the variable that tells a test file that a runner is reading its output. */
function environment(more) {
  const { NODE_TEST_CONTEXT: _, ...inherited } = process.env;
  return { env: { ...inherited, ...more } };
}

/** Expects a failure. `replay` holds the arguments of the command that was printed. */
function findFailure(project, args, env) {
  const { status, stdout, stderr } = project.run(['explore', ...args], environment(env));
  const command = /^ {2}gyre (--replay .*)$/m.exec(stdout)?.[1];
  assert.ok(status === 1 && command, `no failure was found:\n${stdout}${stderr}`);
  const replay = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
  return { report: stdout, stderr, replay, token: replay[1] };
}

function findNoFailure(project, args, env) {
  const { status, stdout, stderr } = project.run(['explore', ...args], environment(env));
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /No failure in \d+ runs?, which tried \d+ distinct orders?\.\n$/);
  return { report: stdout, stderr };
}

/** Each distinct output, with its token. */
function listOutputs(project, args) {
  const { report } = findNoFailure(project, ['--outputs', ...args]);
  const entries = report.matchAll(/^--- Output .* --replay (\S+) .*\n([\s\S]*?)(?=^---)/gm);
  return new Map(Array.from(entries, ([, token, output]) => [output, token]));
}

module.exports = { bodyOf, environment, findFailure, findNoFailure, listOutputs, projectOf };

// Writes a small project into a temporary folder, and runs programs in it.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { scratch } = require('./scratch.js');

/** `files` maps paths to text, or to a value to be written as JSON. The test's end removes them. */
function makeProject(t, files) {
  const at = scratch(t);
  const root = at();
  const project = {
    root,
    path: at,
    url: (name) => pathToFileURL(project.path(name)).href,
    require: createRequire(`${root}/`),
    import: (name, options) => import(project.url(name), options),
    write(name, content) {
      const raw = typeof content === 'string' || ArrayBuffer.isView(content);
      fs.mkdirSync(path.dirname(project.path(name)), { recursive: true });
      fs.writeFileSync(project.path(name), raw ? content : JSON.stringify(content));
    },
    run: (args, options) =>
      spawnSync(process.execPath, args, {
        cwd: root,
        encoding: 'utf8',
        timeout: 60_000,
        ...options,
      }),
  };
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  return project;
}

module.exports = { makeProject };

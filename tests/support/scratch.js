// Temporary folders for tests of files.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/**
 * Makes a folder that goes when the test ends, and returns a function that joins names to it.
 * In `tree`, a name that ends in "/" is a folder and `{ link }` a symbolic link.
 */
function scratch(t, tree = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gyre test ü ')));
  t.after(() => fs.rmSync(root, { recursive: true, force: true }));
  const at = (...names) => path.join(root, ...names);
  for (const [name, content] of Object.entries(tree)) {
    fs.mkdirSync(name.endsWith('/') ? at(name) : path.dirname(at(name)), { recursive: true });
    if (Object.hasOwn(content, 'link')) fs.symlinkSync(content.link, at(name));
    else if (!name.endsWith('/')) fs.writeFileSync(at(name), content);
  }
  return at;
}

module.exports = { scratch };

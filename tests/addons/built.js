// The add-ons that tests/addons/CMakeLists.txt builds.
const path = require('node:path');

const pathOf = (name) => path.join(__dirname, '../../build/tests/addons', `${name}.node`);

module.exports = { pathOf, load: (name) => require(pathOf(name)) };

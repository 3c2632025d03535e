// node:path/win32
import path from 'gyre:node/path';

export default path.win32;

// node:console
import { console } from 'gyre:internal/console/global';

export default console;

// node:process
import { process } from 'gyre:internal/process/process';

export default process;

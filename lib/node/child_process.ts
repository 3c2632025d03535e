// node:child_process
import { ChildProcess } from 'gyre:internal/child-process/child';
import { exec, execFile } from 'gyre:internal/child-process/exec';
import { fork, spawn } from 'gyre:internal/child-process/spawn';
import { execFileSync, execSync, spawnSync } from 'gyre:internal/child-process/sync';

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };

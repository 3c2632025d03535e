// Resources and places in plain words. All that comes from the program is made printable here.
import type { Frame } from 'gyre:internal/doctor/records';
import { once } from 'gyre:internal/lazy';
import * as native from 'gyre:native/doctor';
import { cwd } from 'gyre:native/process';

/** By the names of async_hooks. */
const NOUNS: Record<string, string | undefined> = {
  Timeout: 'timer',
  Immediate: 'immediate',
  TickObject: 'tick',
  Microtask: 'microtask',
  TCPWRAP: 'connection',
  PIPEWRAP: 'pipe',
  TTYWRAP: 'terminal',
  TLSWRAP: 'TLS connection',
  TCPSERVERWRAP: 'server',
  PIPESERVERWRAP: 'server',
  TCPCONNECTWRAP: 'connect',
  PIPECONNECTWRAP: 'connect',
  WRITEWRAP: 'write',
  SHUTDOWNWRAP: 'shutdown',
  UDPWRAP: 'UDP socket',
  PROCESSWRAP: 'child process',
  SIGNALWRAP: 'signal',
  MESSAGEPORT: 'message port',
  WORKER: 'worker',
  FSEVENTWRAP: 'file watcher',
  FSREQCALLBACK: 'file operation',
  FSREQPROMISE: 'file operation',
  GETADDRINFOREQWRAP: 'DNS lookup',
  HTTPCLIENTREQUEST: 'HTTP response',
  Script: 'script',
  Rendering: 'frame',
  AnimationFrame: 'frame callback',
  IdleCallback: 'idle callback',
  PostedTask: 'posted task',
  Continuation: 'continuation',
  Message: 'message',
  Rejection: 'rejection event',
  Input: 'input event',
};

export function nounOf(type: string): string {
  return NOUNS[type] ?? type;
}

const workingFolder = once((): string | undefined => {
  try {
    return `${cwd()}/`;
  } catch {
    return undefined; // It has been removed.
  }
});

export function fileText(file: string): string {
  const folder = workingFolder();
  return native.printable(folder && file.startsWith(folder) ? file.slice(folder.length) : file);
}

/** "server.js:12" */
export function placeText({ file, line }: Frame): string {
  return line > 0 ? `${fileText(file)}:${line}` : fileText(file);
}

/** "render (server.js:12)" */
export function frameText(frame: Frame): string {
  const place = placeText(frame);
  return frame.function ? `${native.printable(frame.function)} (${place})` : place;
}

/** A package's line is seldom the one to change. */
export function ownFrame(stack: Frame[]): Frame | undefined {
  return stack.find(({ file }) => !file.includes('/node_modules/')) ?? stack.at(0);
}

// node:cluster in the process that forks the workers.
import { Line, type Request, type Respond } from 'gyre:internal/cluster/line';
import { openShare, type Share } from 'gyre:internal/cluster/shares';
import { Worker } from 'gyre:internal/cluster/worker';
import { EventEmitter } from 'gyre:internal/events/emitter';
import { lazy, once } from 'gyre:internal/lazy';
import { EADDRINUSE } from 'gyre:internal/net/status';
import { process } from 'gyre:internal/process/object';
import { nextTick } from 'gyre:internal/ticks';

const children = lazy(() => import('gyre:node/child_process'));

const SCHED_NONE = 1;
const SCHED_RR = 2;

/** Those not named here are fork()'s own options. */
interface Settings {
  exec?: string;
  args?: string[];
  execArgv?: string[];
  silent?: boolean;
}

const workers: Record<number, Worker> = {};
const lines = new WeakMap<Worker, Line>();
const shares = new Map<string, Share>();
/** Those that have not both disconnected and ended. */
const living = new Set<Worker>();
const whenAllGone: (() => void)[] = [];
let lastId = 0;

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isMaster: true,
  isPrimary: true,
  Worker,
  workers,
  settings: {} as Settings,
  SCHED_NONE,
  SCHED_RR,
  schedulingPolicy: process.env.NODE_CLUSTER_SCHED_POLICY === 'none' ? SCHED_NONE : SCHED_RR,
  setupPrimary,
  setupMaster: setupPrimary,
  fork,
  disconnect,
});

/** The policy is fixed by the first set-up. */
const usesRoundRobin = once((): boolean => cluster.schedulingPolicy === SCHED_RR);

function setupPrimary(options?: Settings): void {
  const { argv, execArgv } = process;
  const defaults = { args: argv.slice(2), exec: argv[1], execArgv, silent: false };
  const settings: Settings = { ...defaults, ...cluster.settings, ...options };
  cluster.settings = settings;
  usesRoundRobin();
  nextTick(() => cluster.emit('setup', settings));
}

function announce(worker: Worker, event: string, ...args: unknown[]): void {
  worker.emit(event, ...args);
  cluster.emit(event, worker, ...args);
}

function leave(key: string, line: Line): void {
  shares.get(key)?.leave(line);
  if (shares.get(key)?.members.size === 0) shares.delete(key);
}

function leaveAll(line: Line): void {
  for (const key of shares.keys()) leave(key, line);
}

function join(line: Line, request: Extract<Request, { act: 'join' }>, respond: Respond): void {
  const { key, where, data } = request;
  const share = shares.get(key) ?? openShare(key, where, data, usesRoundRobin());
  if (typeof share === 'number') {
    respond({ status: share });
  } else if (share.members.has(line)) {
    respond({ status: EADDRINUSE });
  } else {
    shares.set(key, share);
    share.join(line, respond);
  }
}

function hear(worker: Worker, line: Line, request: Request, respond: Respond): void {
  if (request.act === 'online') {
    worker.state = 'online';
    announce(worker, 'online');
  } else if (request.act === 'join') {
    if (!worker.exitedAfterDisconnect && worker.isConnected()) join(line, request, respond);
  } else if (request.act === 'listening') {
    worker.state = 'listening';
    announce(worker, 'listening', { ...request.address, fd: request.address.fd });
  } else if (request.act === 'leave') {
    leave(request.key, line);
  } else if (request.act === 'retire') {
    worker.exitedAfterDisconnect = true;
    respond({});
  }
}

function forget(worker: Worker): void {
  delete workers[worker.id];
  living.delete(worker);
  if (living.size > 0) return;
  for (const callback of whenAllGone.splice(0)) callback();
}

function fork(env?: object): Worker {
  setupPrimary();
  const id = ++lastId;
  const { exec, args, ...options } = cluster.settings;
  const child = children().default.fork(exec, args, {
    ...options,
    env: { ...process.env, ...env, NODE_UNIQUE_ID: `${id}` },
  });
  const worker = new Worker({ id, process: child });
  const line: Line = new Line(child, (request, _, respond) => hear(worker, line, request, respond));
  workers[id] = worker;
  living.add(worker);
  lines.set(worker, line);

  // The two events come in either order, and the worker is listed until both have.
  function settle(state: string, event: string, ...args: unknown[]): void {
    if (!worker.isConnected()) leaveAll(line);
    if (!worker.isConnected() && worker.isDead()) forget(worker);
    worker.exitedAfterDisconnect = worker.exitedAfterDisconnect === true;
    worker.state = state;
    announce(worker, event, ...args);
  }
  child.once('disconnect', () => settle('disconnected', 'disconnect'));
  child.once('exit', (code: unknown, signal: unknown) => settle('dead', 'exit', code, signal));
  worker.on('message', (message: unknown, handle: unknown) =>
    cluster.emit('message', worker, message, handle),
  );
  nextTick(() => cluster.emit('fork', worker));
  return worker;
}

function disconnect(callback?: () => void): void {
  if (typeof callback === 'function') {
    if (living.size === 0) nextTick(callback);
    else whenAllGone.push(callback);
  }
  for (const worker of Object.values(workers)) if (worker.isConnected()) worker.disconnect();
}

Worker.prototype.disconnect = function disconnect() {
  this.exitedAfterDisconnect = true;
  delete workers[this.id];
  // Its sockets stay until it leaves them, so that no connection on offer to it is lost.
  lines.get(this)?.tell({ act: 'disconnect' });
  return this;
};

Worker.prototype.destroy = function destroy(signal) {
  Reflect.get(this.process, 'kill').call(this.process, signal || 'SIGTERM');
};

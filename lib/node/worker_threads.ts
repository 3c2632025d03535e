// node:worker_threads
import { isUntransferable, markUntransferable } from 'gyre:internal/buffer/pool';
import { markAsUncloneable } from 'gyre:internal/clone/clone';
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { BroadcastChannel } from 'gyre:internal/messaging/broadcast';
import { MessageChannel, MessagePort } from 'gyre:internal/messaging/port';
import { receiveMessageOnPort } from 'gyre:internal/messaging/receive';
import { self } from 'gyre:internal/worker/protocol';
import * as engine from 'gyre:native/engine';
import { isObject } from 'gyre:web/idl';

const letters = lazy(() => import('gyre:internal/worker/letters'));
const locking = lazy(() => import('gyre:web/locks'));
const moving = lazy(() => import('gyre:internal/messaging/move'));
const workers = lazy(() => import('gyre:internal/worker/worker'));

const { briefing } = self;

const members = {
  isInternalThread: false,
  isMainThread: briefing === undefined,
  MessagePort,
  MessageChannel,
  markAsUncloneable,
  markAsUntransferable(value: unknown): void {
    if (isObject(value)) markUntransferable(value);
  },
  isMarkedAsUntransferable: isUntransferable,
  moveMessagePortToContext: (port: unknown, context: object): object =>
    moving().moveMessagePortToContext(port, context),
  receiveMessageOnPort,
  resourceLimits: briefing?.limits ?? {},
  threadId: engine.threadId(),
  threadName: briefing?.name ?? '',
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  parentPort: briefing?.parentPort ?? null,
  workerData: briefing === undefined ? null : briefing.workerData,
  BroadcastChannel,
  setEnvironmentData(key: unknown, value: unknown): void {
    if (value === undefined) self.environmentData.delete(key);
    else self.environmentData.set(key, value);
  },
  getEnvironmentData: (key: unknown): unknown => self.environmentData.get(key),
};

// Most programs that load this module only ask whether they are on the main thread.
defineLazy(members, 'Worker', () => workers().Worker);
defineLazy(members, 'locks', () => locking().locks);
defineLazy(members, 'postMessageToThread', () => letters().postMessageToThread);

export default members;

// node:worker_threads
import { isUntransferable, markUntransferable } from 'gyre:internal/buffer/pool';
import { markAsUncloneable } from 'gyre:internal/clone/clone';
import { notBuilt } from 'gyre:internal/errors';
import { BroadcastChannel } from 'gyre:internal/messaging/broadcast';
import { MessageChannel, MessagePort } from 'gyre:internal/messaging/port';
import { receiveMessageOnPort } from 'gyre:internal/messaging/receive';
import { isObject } from 'gyre:web/idl';

export default {
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  threadId: 0,
  workerData: null,
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  markAsUncloneable,
  markAsUntransferable(value: unknown): void {
    if (isObject(value)) markUntransferable(value);
  },
  isMarkedAsUntransferable: isUntransferable,
  receiveMessageOnPort,
  Worker: notBuilt('worker_threads.Worker'),
};

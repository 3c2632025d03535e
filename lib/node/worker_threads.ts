// node:worker_threads
import { notBuilt } from 'gyre:internal/errors';

export default {
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  threadId: 0,
  workerData: null,
  MessageChannel: notBuilt('MessageChannel'),
  Worker: notBuilt('worker_threads.Worker'),
};

// node:async_hooks
import {
  createHook,
  executionAsyncId,
  executionAsyncResource,
  triggerAsyncId,
} from 'gyre:internal/async-hooks/hooks';
import { asyncWrapProviders } from 'gyre:internal/async-hooks/providers';
import { AsyncResource } from 'gyre:internal/async-hooks/resource';
import { AsyncLocalStorage } from 'gyre:internal/async-hooks/storage';

export default {
  AsyncLocalStorage,
  createHook,
  executionAsyncId,
  triggerAsyncId,
  executionAsyncResource,
  asyncWrapProviders,
  AsyncResource,
};

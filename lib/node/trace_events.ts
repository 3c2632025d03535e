// node:trace_events. gyre's traces come from --trace instead.
import { notBuilt } from 'gyre:internal/errors';

export default {
  createTracing: notBuilt('trace_events.createTracing'),
  getEnabledCategories: (): undefined => undefined,
};

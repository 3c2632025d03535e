// node:diagnostics_channel
import {
  Channel,
  type ChannelName,
  existingChannel,
  type Subscriber,
  transientChannel,
} from 'gyre:internal/diagnostics/channel';
import { BoundedChannel, type Source, TracingChannel } from 'gyre:internal/diagnostics/tracing';

export default {
  channel: transientChannel,
  hasSubscribers: (name: ChannelName): boolean => existingChannel(name)?.hasSubscribers ?? false,
  subscribe: (name: ChannelName, to: Subscriber): void => transientChannel(name).subscribe(to),
  unsubscribe: (name: ChannelName, to: Subscriber): boolean =>
    transientChannel(name).unsubscribe(to),
  tracingChannel: (source: Source): TracingChannel => new TracingChannel(source, transientChannel),
  boundedChannel: (source: Source): BoundedChannel => new BoundedChannel(source, transientChannel),
  Channel,
  BoundedChannel,
};

// What sessions and streams report of themselves: `state`, performance entries and channels.
import { channel } from 'gyre:internal/diagnostics/channel';
import type { Handle } from 'gyre:internal/http2/pump';
import * as native from 'gyre:native/http2';

function named(names: string, values: number[]): Record<string, number> {
  return Object.fromEntries(names.split(/\s+/).map((name, index) => [name, values[index]]));
}

export function sessionFigures(handle: Handle): Record<string, number> {
  const names = `effectiveLocalWindowSize effectiveRecvDataLength nextStreamID localWindowSize
    lastProcStreamID remoteWindowSize outboundQueueSize deflateDynamicTableSize
    inflateDynamicTableSize framesReceived framesSent`;
  return named(names, native.state(handle));
}

export function streamFigures(handle: Handle, id: number): Record<string, number> {
  const names = 'state weight sumDependencyWeight localClose remoteClose localWindowSize';
  return named(names, native.streamState(handle, id));
}

function channelsOf(side: string) {
  const of = (name: string) => channel(`http2.${side}.stream.${name}`);
  return {
    created: of('created'),
    start: of('start'),
    error: of('error'),
    finish: of('finish'),
    close: of('close'),
  };
}

export const serverChannels = channelsOf('server');
export const clientChannels = {
  ...channelsOf('client'),
  bodyChunkSent: channel('http2.client.stream.bodyChunkSent'),
  bodySent: channel('http2.client.stream.bodySent'),
};

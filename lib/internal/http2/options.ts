// A session's options, and the limits that the native connection takes from them.
import * as check from 'gyre:internal/check';
import { checkCustomCount, getPackedSettings, type Settings } from 'gyre:internal/http2/settings';
import type * as native from 'gyre:native/http2';

type Limits = Parameters<typeof native.makeSession>[0];

export interface SessionOptions extends Partial<Omit<Limits, 'client' | 'memory'>> {
  maxOriginSetSize?: number;
  maxOutstandingPings?: number;
  maxOutstandingSettings?: number;
  maxSessionMemory?: number;
  remoteCustomSettings?: number[];
  settings?: Settings;
  strictSingleValueFields?: boolean;
}

export function checkSessionOptions(options: SessionOptions): void {
  const { settings, remoteCustomSettings, strictSingleValueFields } = options;
  if (settings !== undefined) getPackedSettings(check.object('options.settings', settings));
  if (remoteCustomSettings !== undefined) {
    checkCustomCount(check.array('options.remoteCustomSettings', remoteCustomSettings).length);
  }
  if (strictSingleValueFields !== undefined) {
    check.boolean('options.strictSingleValueFields', strictSingleValueFields);
  }
  for (const name of ['maxSessionInvalidFrames', 'maxSessionRejectedStreams'] as const) {
    if (options[name] !== undefined) check.integer(name, options[name], check.UINT32);
  }
}

/** A negative number, like Infinity, means the most there can be. */
function count(given: unknown, usual: number, least = 0): number {
  if (typeof given !== 'number' || Number.isNaN(given)) return usual;
  return given < 0
    ? check.UINT32.max
    : Math.max(least, Math.min(Math.floor(given), check.UINT32.max));
}

export function limitsOf(options: SessionOptions, client: boolean): Limits {
  // A request needs four pseudo-headers, and a response one.
  const fewestPairs = client ? 1 : 4;
  return {
    client,
    strictFieldWhitespaceValidation: options.strictFieldWhitespaceValidation !== false,
    paddingStrategy: Math.min(count(options.paddingStrategy, 0), 2),
    maxDeflateDynamicTableSize: count(options.maxDeflateDynamicTableSize, 4096),
    maxSendHeaderBlockLength: count(options.maxSendHeaderBlockLength, 65536),
    peerMaxConcurrentStreams: count(options.peerMaxConcurrentStreams, 100),
    maxReservedRemoteStreams: count(options.maxReservedRemoteStreams, 200),
    maxSettings: count(options.maxSettings, 32, 1),
    maxHeaderListPairs: count(options.maxHeaderListPairs, 128, fewestPairs),
    maxSessionInvalidFrames: count(options.maxSessionInvalidFrames, 1000),
    maxSessionRejectedStreams: count(options.maxSessionRejectedStreams, 100),
    streamResetBurst: count(options.streamResetBurst, 1000, 1),
    streamResetRate: count(options.streamResetRate, 33, 1),
    memory: count(options.maxSessionMemory, 10, 1) * 1e6,
  };
}

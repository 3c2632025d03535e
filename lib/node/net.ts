// node:net
import { defineLazy, lazy } from 'gyre:internal/lazy';
import { isIP, isIPv4, isIPv6 } from 'gyre:internal/net/address';
import { normalizeArgs } from 'gyre:internal/net/arguments';
import { BoundSocket } from 'gyre:internal/net/bound-socket';
import { connect, createServer } from 'gyre:internal/net/factories';
import {
  getDefaultAutoSelectFamily,
  getDefaultAutoSelectFamilyAttemptTimeout,
  setDefaultAutoSelectFamily,
  setDefaultAutoSelectFamilyAttemptTimeout,
} from 'gyre:internal/net/family-defaults';
import { createServerHandle } from 'gyre:internal/net/listening';
import { Server } from 'gyre:internal/net/server';
import { Socket } from 'gyre:internal/net/socket';

const blocking = lazy(() => import('gyre:internal/net/block-list'));
const addresses = lazy(() => import('gyre:internal/net/socket-address'));

const net = {
  _createServerHandle: createServerHandle,
  _normalizeArgs: normalizeArgs,
  BoundSocket,
  connect,
  createConnection: connect,
  createServer,
  isIP,
  isIPv4,
  isIPv6,
  Server,
  Socket,
  Stream: Socket,
  getDefaultAutoSelectFamily,
  setDefaultAutoSelectFamily,
  getDefaultAutoSelectFamilyAttemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout,
};
defineLazy(net, 'BlockList', () => blocking().BlockList);
defineLazy(net, 'SocketAddress', () => addresses().SocketAddress);

export default net;

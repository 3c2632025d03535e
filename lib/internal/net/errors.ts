// The errors of sockets and servers.
import { defineErrors, received } from 'gyre:internal/errors';

export const netErrors = defineErrors({
  ERR_INVALID_ADDRESS: [Error, 'Invalid socket address'],
  ERR_INVALID_ADDRESS_FAMILY: [
    RangeError,
    function (family: unknown, host: string, port: unknown) {
      this.host = host;
      this.port = port;
      return `Invalid address family: ${family} ${host}:${port}`;
    },
  ],
  ERR_INVALID_FD_TYPE: [TypeError, (type: string) => `Unsupported fd type: ${type}`],
  ERR_INVALID_HANDLE_TYPE: [TypeError, 'This handle type cannot be sent'],
  ERR_INVALID_IP_ADDRESS: [TypeError, (ip: unknown) => `Invalid IP address: ${ip}`],
  ERR_IP_BLOCKED: [Error, (ip: string) => `IP(${ip}) is blocked by net.BlockList`],
  ERR_SERVER_ALREADY_LISTEN: [
    Error,
    'Listen method has been called more than once without closing.',
  ],
  ERR_SERVER_NOT_RUNNING: [Error, 'Server is not running.'],
  ERR_SOCKET_BAD_PORT: [
    RangeError,
    (name: string, port: unknown, allowZero: boolean) =>
      `${name} should be ${allowZero ? '>=' : '>'} 0 and < 65536. Received ${received(port)}.`,
  ],
  ERR_SOCKET_CLOSED: [Error, 'Socket is closed'],
  ERR_SOCKET_CLOSED_BEFORE_CONNECTION: [
    Error,
    'Socket closed before the connection was established',
  ],
  ERR_SOCKET_HANDLE_ADOPTED: [
    Error,
    'The bound socket has already been adopted by a server or socket',
  ],
});

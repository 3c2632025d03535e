// node:dgram
import { createSocket, Socket } from 'gyre:internal/dgram/socket';

export default { createSocket, Socket };

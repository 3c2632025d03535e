// Hands a server's socket to the listener of 'upgrade' or 'connect'.
import { Buffer } from 'gyre:internal/buffer/buffer';
import type { IncomingMessage } from 'gyre:internal/http/incoming';
import type { Server } from 'gyre:internal/http/server';
import type { Wire } from 'gyre:internal/http/wire';
import { Duplex } from 'gyre:internal/stream/duplex';

export class Upgrade {
  private readonly server: Server;
  private readonly socket: Wire;
  private readonly request: IncomingMessage;
  private standIn: Duplex | null = null;

  constructor(server: Server, socket: Wire, request: IncomingMessage) {
    this.server = server;
    this.socket = socket;
    this.request = request;
  }

  /** The request's body is still arriving, so the listener gets a stream of what will follow it. */
  beginEarly(): void {
    if (this.standIn !== null) return;
    const { socket, request } = this;
    const standIn = new Duplex({
      read: () => void (request.complete ? socket : request).resume(),
      write: (chunk, encoding, done) => void socket.write(chunk, encoding, done),
      final: (done) => void socket.end(done),
      destroy: (error, done) => {
        socket.destroy(error);
        done(error);
      },
    });
    socket.on('error', (error: Error) => standIn.destroy(error));
    socket.on('close', () => standIn.readableEnded || standIn.destroy());
    this.standIn = standIn;
    this.announce(standIn, Buffer.alloc(0));
  }

  /** The request has ended, and the server has let go of the socket. */
  complete(rest: Buffer): void {
    const { socket, standIn } = this;
    if (standIn === null) {
      this.announce(socket, rest);
      return;
    }
    if (rest.length > 0) standIn.push(rest);
    socket.on('data', (chunk: Buffer) => standIn.push(chunk) || socket.pause());
    socket.on('end', () => standIn.push(null));
  }

  private announce(stream: Duplex, rest: Buffer): void {
    const event = this.request.method === 'CONNECT' ? 'connect' : 'upgrade';
    if (!this.server.emit(event, this.request, stream, rest)) stream.destroy();
  }
}

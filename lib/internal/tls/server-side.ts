// A server's part in the handshake. If the program has a say in it, the handshake waits at the
// client's hello while the program is asked for a context, a session, a protocol and a staple.
import { type Buffer, BufferView } from 'gyre:internal/buffer/buffer';
import * as check from 'gyre:internal/check';
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import { now } from 'gyre:internal/perf/feed';
import { clearTimeout, Timeout } from 'gyre:internal/timers/timeout';
import { decodeProtocols, encodeProtocols } from 'gyre:internal/tls/alpn';
import { type Credentials, credentialsOf } from 'gyre:internal/tls/context';
import { defaults } from 'gyre:internal/tls/defaults';
import { tlsErrors } from 'gyre:internal/tls/errors';
import type { Party, TlsHandle } from 'gyre:internal/tls/handle';
import { keyLogFile, Side } from 'gyre:internal/tls/side';
import type { TLSSocket } from 'gyre:internal/tls/socket';
import * as native from 'gyre:native/tls';

const x509 = lazy(() => import('gyre:internal/crypto/x509'));

/** The numbers of a hello's extensions. */
const [SERVER_NAME, STATUS_REQUEST, PROTOCOLS, SESSION_TICKET] = [0, 5, 16, 35];
const HELLO_EVENTS = ['resumeSession', 'OCSPRequest'];

type Answer = (error?: unknown, value?: unknown) => void;

export class ServerSide extends Side {
  renegotiationDisabled = false;
  private readonly sessionScope: string;
  private deadline: Timeout | undefined;
  private renegotiations = 0;
  private lastRenegotiation = 0;
  /** 'newSession' events that have not been answered, and whether the handshake waits for that. */
  private sessionsToStore = 0;
  private awaitsStore = false;

  constructor(socket: TLSSocket, handle: TlsHandle, credentials: Credentials) {
    super(socket, handle, credentials);
    const { ALPNProtocols, handshakeTimeout = 0, pskIdentityHint } = this.options;
    this.sessionScope = credentials.sessionScope;
    native.setSessionScope(handle.native, this.sessionScope);
    const protocols = encodeProtocols(ALPNProtocols);
    if (protocols?.length) native.setProtocols(handle.native, protocols);
    this.arrangeVerification();
    // For the whole handshake, so that a client cannot stay by sending a byte now and then.
    if (handshakeTimeout > 0)
      this.deadline = new Timeout(expire, handshakeTimeout, [socket], false, false);
    if (pskIdentityHint && !native.setKeyHint(handle.native, pskIdentityHint)) {
      socket.destroy(tlsErrors.ERR_TLS_PSK_SET_IDENTITY_HINT_FAILED());
    }
    handle.start();
  }

  stopDeadline(): void {
    clearTimeout(this.deadline);
    this.deadline = undefined;
  }

  private serverHears(event: string): boolean {
    return (this.options.server?.listenerCount(event) ?? 0) > 0;
  }

  interests(): ReturnType<Party['interests']> {
    const { SNICallback, ALPNCallback } = this.options;
    const logged = this.socket.listenerCount('keylog') > 0 || Boolean(keyLogFile());
    return {
      hello: Boolean(SNICallback || ALPNCallback) || HELLO_EVENTS.some(this.serverHears, this),
      sessions: this.serverHears('newSession'),
      keyLines: logged || this.serverHears('keylog'),
    };
  }

  arrangeVerification(): void {
    const { _requestCert: ask, _rejectUnauthorized: insist } = this.socket;
    if (ask) this.credentials.prepareToVerify();
    native.askForCertificate(this.handle.native, ask, insist);
  }

  /** One name's authorities may not let a client in under another, so sessions are kept apart. */
  override useCredentials(credentials: Credentials): void {
    super.useCredentials(credentials);
    const { sessionScope, socket, handle } = this;
    native.setSessionScope(handle.native, JSON.stringify([sessionScope, socket.servername]));
  }

  override onKeyLine(line: Buffer): void {
    super.onKeyLine(line);
    this.options.server?.emit('keylog', line, this.socket);
  }

  // The client's hello

  override onHello(_data: Buffer, sessionId: Buffer): void {
    const { socket, handle } = this;
    if (socket._secureEstablished && !this.allowRenegotiation()) return;
    // After the lengths of the list and the name, and the name's type.
    const name = this.extension(SERVER_NAME)?.toString('latin1', 5);
    if (name) socket.servername = name;
    this.chooseContext(name, () =>
      this.chooseProtocol(name, () =>
        this.findSession(sessionId, () => this.findStaple(() => native.answerHello(handle.native))),
      ),
    );
  }

  private extension(type: number): Buffer | undefined {
    const content = native.helloExtension(this.handle.native, type);
    return content && new BufferView(content);
  }

  private allowRenegotiation(): boolean {
    const time = now();
    if (time - this.lastRenegotiation >= defaults.CLIENT_RENEG_WINDOW * 1000)
      this.renegotiations = 0;
    this.lastRenegotiation = time;
    if (this.renegotiationDisabled) {
      this.socket.destroy(tlsErrors.ERR_TLS_RENEGOTIATION_DISABLED());
    } else if (++this.renegotiations > defaults.CLIENT_RENEG_LIMIT) {
      this.socket.destroy(tlsErrors.ERR_TLS_SESSION_ATTACK());
    }
    return !this.socket.destroyed;
  }

  /** Makes the callback for a question. Whatever goes wrong with it costs only this connection. */
  private answer(use: (value: unknown) => void, next: () => void): Answer {
    const { socket } = this;
    let answered = false;
    return (error, value) => {
      try {
        if (answered) throw errors.ERR_MULTIPLE_CALLBACK();
        answered = true;
        if (error) throw error;
        if (!socket.destroyed) use(value);
      } catch (failure) {
        socket.destroy(failure);
      }
      if (!socket.destroyed) next();
    };
  }

  private ask(question: (answer: Answer) => unknown, answer: Answer): void {
    try {
      question(answer);
    } catch (error) {
      this.socket.destroy(error);
    }
  }

  private chooseContext(name: string | undefined, next: () => void): void {
    const { SNICallback } = this.options;
    if (!name || !SNICallback) {
      next();
      return;
    }
    const use = (context: unknown): void => {
      const credentials = credentialsOf(context);
      if (credentials) this.useCredentials(credentials);
      else if (context) throw new Error('Invalid SNI context');
    };
    this.ask((answer) => SNICallback.call(this.socket, name, answer), this.answer(use, next));
  }

  private chooseProtocol(servername: string | undefined, next: () => void): void {
    const { ALPNCallback } = this.options;
    const list = ALPNCallback && this.extension(PROTOCOLS);
    if (!ALPNCallback || !list) {
      next();
      return;
    }
    const offered = decodeProtocols(list.subarray(2));
    const use = (chosen: unknown): void => {
      if (chosen !== undefined && !offered.includes(chosen as string)) {
        throw tlsErrors.ERR_TLS_ALPN_CALLBACK_INVALID_RESULT(chosen, offered);
      }
      native.setProtocols(this.handle.native, encodeProtocols(chosen ? [chosen] : []) as Buffer);
    };
    const request = { servername: servername ?? (false as const), protocols: [...offered] };
    this.ask(
      (answer) => answer(null, ALPNCallback.call(this.socket, request)),
      this.answer(use, next),
    );
  }

  private findSession(id: Buffer, next: () => void): void {
    const hasTicket = Boolean(this.extension(SESSION_TICKET)?.length);
    if (id.length === 0 || hasTicket || !this.serverHears('resumeSession')) {
      next();
      return;
    }
    const use = (session: unknown): void => {
      if (session) native.offerSession(this.handle.native, check.view('sessionData', session));
    };
    this.ask(
      (answer) => this.options.server?.emit('resumeSession', id, answer),
      this.answer(use, next),
    );
  }

  private findStaple(next: () => void): void {
    if (!this.extension(STATUS_REQUEST) || !this.serverHears('OCSPRequest')) {
      next();
      return;
    }
    const chain = native.ownChain(this.handle.native);
    const [own = null, issuer = null] = chain.map((each) => x509().certificateFrom(each).raw);
    const use = (response: unknown): void => {
      if (response) native.setStaple(this.handle.native, check.view('response', response));
    };
    const { server } = this.options;
    this.ask((answer) => server?.emit('OCSPRequest', own, issuer, answer), this.answer(use, next));
  }

  // The end of the handshake

  onSession(session: Buffer, id: Buffer): void {
    let stored = false;
    const done = (): void => {
      if (stored) return;
      stored = true;
      if (--this.sessionsToStore > 0 || !this.awaitsStore || this.socket.destroyed) return;
      this.awaitsStore = false;
      this.onSecure();
    };
    this.sessionsToStore++;
    if (!this.options.server?.emit('newSession', id, session, done)) done();
  }

  override onSecure(): void {
    this.awaitsStore = this.sessionsToStore > 0 && !this.socket._secureEstablished;
    if (this.awaitsStore) return;
    this.stopDeadline();
    super.onSecure();
  }

  protected judgePeer(): void {
    const { socket } = this;
    if (!socket._requestCert) return;
    const fault = this.handle.verifyError();
    this.conclude(fault);
    if (fault && socket._rejectUnauthorized) socket.destroy();
  }

  protected announce(): void {
    this.options.onAccepted?.(this.socket);
  }

  protected findSharedKey(identity: string | undefined): void {
    const answer = this.options.pskCallback?.(this.socket, identity);
    if (answer === undefined || answer === null) return;
    this.giveKey(
      ArrayBuffer.isView(answer) ? answer : (check.object('ret', answer) as { psk?: unknown }).psk,
    );
  }
}

function expire(socket: TLSSocket): void {
  socket.destroy(tlsErrors.ERR_TLS_HANDSHAKE_TIMEOUT());
}

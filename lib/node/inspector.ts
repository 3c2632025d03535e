// node:inspector. No debugger can attach, so what is meant for one goes nowhere, as in Node when
// none has.
import { notBuilt } from 'gyre:internal/errors';
import { Session } from 'gyre:internal/inspector/session';

function unheard(names: string): Record<string, () => void> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, () => {}]));
}

export default {
  open: notBuilt('inspector.open'),
  close(): void {},
  url: (): undefined => undefined,
  waitForDebugger: notBuilt('inspector.waitForDebugger'),
  console: unheard(`debug error info log warn dir dirxml table trace group groupCollapsed groupEnd
    clear count countReset assert profile profileEnd time timeLog timeEnd timeStamp`),
  Session,
  Network: unheard(`requestWillBeSent responseReceived loadingFinished loadingFailed dataSent
    dataReceived webSocketCreated webSocketClosed webSocketHandshakeResponseReceived`),
};

// moveMessagePortToContext(): a port whose class, events and messages all belong to a vm context.
import { structuredClone } from 'gyre:internal/clone/clone';
import { defineErrors } from 'gyre:internal/errors';
import { handleOf, isMessagePort, type MessagePort } from 'gyre:internal/messaging/port';
import type { PortClient } from 'gyre:internal/messaging/port-handle';
import vm from 'gyre:node/vm';
import { reportLater } from 'gyre:web/event-target';
import { idlErrors } from 'gyre:web/idl';

const moveErrors = defineErrors({
  ERR_CLOSED_MESSAGE_PORT: [Error, 'Cannot send data on closed MessagePort'],
  ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE: [
    Error,
    'A message object could not be deserialized successfully in the target vm.Context',
  ],
});

/** Run in the context. Such a port is no EventTarget: it calls its `onmessage`, once started. */
const SHELL = `(() => {
  class DOMException extends Error {}
  class MessagePort {
    #call;
    constructor(call) { this.#call = call; }
    postMessage(value, transfer) {
      try {
        this.#call('postMessage', value, transfer);
      } catch (error) {
        if (error?.name !== 'DataCloneError') throw error;
        throw Object.assign(new DOMException(error.message), { name: error.name, code: error.code });
      }
    }
    start() { this.#call('start'); }
    close() { this.#call('close'); }
    ref() { this.#call('ref'); }
    unref() { this.#call('unref'); }
    hasRef() { return this.#call('hasRef'); }
  }
  function tell(target, type, data, ports) {
    target['on' + type]?.({ data, target, type, ports: [...ports] });
  }
  return { MessagePort, tell };
})()`;

interface Shell {
  MessagePort: new (call: (method: 'start', ...args: []) => unknown) => object;
  tell(target: object, type: string, data: unknown, ports: unknown[]): void;
}

const shells = new WeakMap<object, Shell>();

function move(port: MessagePort, shell: Shell): object {
  const moved = new shell.MessagePort((method, ...args) => port[method](...args));
  function tell(type: string, data: unknown, ports: unknown[] = []): void {
    try {
      shell.tell(moved, type, data, ports);
    } catch (error) {
      reportLater(error);
    }
  }
  const client: PortClient = {
    realm: shell,
    naturalize(arrived) {
      if (isMessagePort(arrived)) return move(arrived, shell);
      throw moveErrors.ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE();
    },
    onMessage: (value, transferred) => tell('message', value, transferred),
    onMessageError: (error) => tell('messageerror', error),
    onClose() {},
  };
  handleOf(port).client = client;
  return moved;
}

export function moveMessagePortToContext(port: unknown, context: object): object {
  if (!isMessagePort(port)) {
    throw idlErrors.ERR_INVALID_ARG_TYPE('The "port" argument must be a MessagePort instance');
  }
  if (handleOf(port).state !== 'open') throw moveErrors.ERR_CLOSED_MESSAGE_PORT();
  if (!vm.isContext(context)) throw idlErrors.ERR_INVALID_ARG_TYPE('Invalid context argument');
  const shell = shells.getOrInsertComputed(context, () => vm.runInContext(SHELL, context) as Shell);
  return move(structuredClone(port, { transfer: [port] }), shell);
}

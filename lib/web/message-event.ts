// MessageEvent.
import { errors } from 'gyre:internal/errors';
import { lazy } from 'gyre:internal/lazy';
import type { MessagePort } from 'gyre:internal/messaging/port';
import { Event, type EventInit } from 'gyre:web/event';
import type { EventTarget } from 'gyre:web/event-target';
import { defineInterface, isObject, toUsvString } from 'gyre:web/idl';

const messaging = lazy(() => import('gyre:internal/messaging/port'));
const inspection = lazy(() => import('gyre:internal/util/inspect'));

interface Details {
  data: unknown;
  origin: string;
  lastEventId: string;
  source: EventTarget | null;
  ports: readonly MessagePort[];
}

type MessageEventInit = EventInit & Partial<Details>;

const NO_PORTS: readonly MessagePort[] = Object.freeze([]);

function checkPort(name: string, value: unknown): MessagePort {
  if (messaging().isMessagePort(value)) return value;
  throw new TypeError(
    `MessageEvent constructor: Expected eventInitDict.${name} ("${inspection().inspect(value)}") ` +
      'to be an instance of MessagePort.',
  );
}

function checkPorts(ports: unknown): readonly MessagePort[] {
  if (!isObject(ports) || !(Symbol.iterator in ports)) {
    const shown = inspection().inspect(ports);
    throw new TypeError(
      `MessageEvent constructor: eventInitDict.ports (${shown}) is not iterable.`,
    );
  }
  return Object.freeze(
    Array.from(ports as Iterable<unknown>, (port, index) => checkPort(`ports[${index}]`, port)),
  );
}

function readDetails(init: MessageEventInit | undefined): Details {
  const { data = null, origin = '', lastEventId = '', source = null, ports } = init ?? {};
  return {
    data,
    origin: toUsvString(origin),
    lastEventId: `${lastEventId}`,
    source: source === null ? null : checkPort('source', source),
    ports: ports === undefined ? NO_PORTS : checkPorts(ports),
  };
}

let detailsOf: (event: MessageEvent) => Details;

export class MessageEvent extends Event {
  readonly #details: Details;

  static {
    detailsOf = (event) => {
      if (isObject(event) && #details in event) return event.#details;
      throw errors.ERR_INVALID_THIS('MessageEvent');
    };
  }

  constructor(type: string, init: MessageEventInit | undefined = undefined) {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    super(type, init);
    this.#details = readDetails(init);
  }

  get data(): unknown {
    return detailsOf(this).data;
  }

  get origin(): string {
    return detailsOf(this).origin;
  }

  get lastEventId(): string {
    return detailsOf(this).lastEventId;
  }

  get source(): EventTarget | null {
    return detailsOf(this).source;
  }

  get ports(): readonly MessagePort[] {
    return detailsOf(this).ports;
  }

  initMessageEvent(
    type: string,
    bubbles = false,
    cancelable = false,
    data: unknown = null,
    origin = '',
    lastEventId = '',
    source: MessagePort | null = null,
    ports: MessagePort[] = [],
  ): void {
    if (arguments.length === 0) throw errors.ERR_MISSING_ARGS('type');
    if (this.currentTarget !== null) return;
    this.initEvent(type, bubbles, cancelable);
    Object.assign(detailsOf(this), readDetails({ data, origin, lastEventId, source, ports }));
  }
}

defineInterface(MessageEvent);

/** Unlike the constructor, it keeps an undefined `data`. */
export function messageEvent(
  type: string,
  data: unknown,
  ports?: MessagePort[],
  source?: EventTarget,
): MessageEvent {
  const event = new MessageEvent(type);
  const details = detailsOf(event);
  details.data = data;
  if (ports !== undefined) details.ports = Object.freeze(ports);
  if (source !== undefined) details.source = source;
  return event;
}

// The kinds of DNS record, and the shape that each has for a program.

/** See DnsRecord in src/native/dns/resolver.hpp. */
export interface RawRecord {
  type: number;
  ttl: number;
  numbers: number[];
  texts: string[];
}

interface Kind {
  /** Its number on the wire. */
  code: number;
  /** What follows "resolve" in its method's name. */
  suffix: string;
  /** The record as resolveAny() gives it, without its `type`. */
  describe(record: RawRecord): Record<string, unknown>;
  /** The one field that its own method gives, if that is not the whole. */
  only?: string;
  /** What its own method adds to the whole. Node is not consistent here. */
  label?: { type: string | undefined };
}

const addressKind = (code: number, suffix: string): Kind => ({
  code,
  suffix,
  only: 'address',
  describe: ({ texts: [address], ttl }) => ({ address, ttl }),
});

const nameKind = (code: number, suffix: string): Kind => ({
  code,
  suffix,
  only: 'value',
  describe: ({ texts: [value] }) => ({ value }),
});

// In the order in which resolveAny() lists them.
const KINDS = {
  A: addressKind(1, '4'),
  CNAME: nameKind(5, 'Cname'),
  AAAA: addressKind(28, '6'),
  MX: {
    code: 15,
    suffix: 'Mx',
    label: { type: 'MX' },
    describe: ({ texts: [exchange], numbers: [priority] }) => ({ exchange, priority }),
  },
  NS: nameKind(2, 'Ns'),
  TXT: { code: 16, suffix: 'Txt', only: 'entries', describe: ({ texts }) => ({ entries: texts }) },
  SRV: {
    code: 33,
    suffix: 'Srv',
    label: { type: 'SRV' },
    describe: ({ texts: [name], numbers: [priority, weight, port] }) => ({
      name,
      port,
      priority,
      weight,
    }),
  },
  NAPTR: {
    code: 35,
    suffix: 'Naptr',
    label: { type: undefined },
    describe: ({ texts: [flags, service, regexp, replacement], numbers: [order, preference] }) => ({
      flags,
      service,
      regexp,
      replacement,
      order,
      preference,
    }),
  },
  PTR: nameKind(12, 'Ptr'),
  SOA: {
    code: 6,
    suffix: 'Soa',
    label: { type: undefined },
    describe: ({
      texts: [nsname, hostmaster],
      numbers: [serial, refresh, retry, expire, minttl],
    }) => ({
      nsname,
      hostmaster,
      serial,
      refresh,
      retry,
      expire,
      minttl,
    }),
  },
  TLSA: {
    code: 52,
    suffix: 'Tlsa',
    describe: ({ texts: [bytes], numbers: [certUsage, selector, match] }) => ({
      certUsage,
      selector,
      match,
      data: Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)).buffer,
    }),
  },
  CAA: {
    code: 257,
    suffix: 'Caa',
    label: { type: 'CAA' },
    describe: ({ texts: [tag, value], numbers: [critical] }) => ({ critical, [tag]: value }),
  },
} satisfies Record<string, Kind>;

export type RecordType = keyof typeof KINDS | 'ANY';

export const recordTypes: Record<RecordType, Pick<Kind, 'code' | 'suffix'>> = {
  ...KINDS,
  ANY: { code: 255, suffix: 'Any' },
};

function described(kind: Kind, records: RawRecord[]): Record<string, unknown>[] {
  return records.filter(({ type }) => type === kind.code).map(kind.describe);
}

function everything(records: RawRecord[]): object[] {
  return Object.entries(KINDS).flatMap(([type, kind]) =>
    described(kind, records).map((each) => ({ ...each, type })),
  );
}

/** An address is good for no longer than the aliases that lead to it. */
function withAliasLimits(records: RawRecord[]): RawRecord[] {
  const aliases = records.filter(({ type }) => type === KINDS.CNAME.code);
  const limit = Math.min(...aliases.map(({ ttl }) => ttl));
  return records.map((record) => ({ ...record, ttl: Math.min(record.ttl, limit) }));
}

/** Undefined if the answer has nothing of that type. */
export function present(type: RecordType, answer: RawRecord[], withTtl: boolean): unknown {
  const records = withAliasLimits(answer);
  const kind: Kind | undefined = type === 'ANY' ? undefined : KINDS[type];
  if (kind === undefined) return records.length > 0 ? everything(records) : undefined;
  const found = described(kind, records);
  if (found.length === 0) return undefined;
  const { only, label } = kind;
  if (only !== undefined && !(withTtl && only === 'address'))
    return found.map((each) => each[only]);
  const whole = found.map((each) => ({ ...each, ...label }));
  return type === 'SOA' ? whole[0] : whole;
}

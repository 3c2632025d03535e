// net.BlockList. Every rule is an interval of IPv6 addresses, among which IPv4's are mapped.

import * as check from 'gyre:internal/check';
import { cloneable } from 'gyre:internal/clone/traits';
import { errors } from 'gyre:internal/errors';
import { type Inspect, type Ip, parseIp, SocketAddress } from 'gyre:internal/net/socket-address';
import { customInspect } from 'gyre:internal/util/inspect/options';

type Given = string | SocketAddress;

interface Rule {
  text: string;
  first: bigint;
  last: bigint;
}

const LABELS = { ipv4: 'IPv4', ipv6: 'IPv6' };
const BITS = { ipv4: 32, ipv6: 128 };
const RULE = /^(Address|Range|Subnet): (IPv[46]) ([\da-f:.]+)(?:[-/]([\da-f:.]+))?$/i;

function socketAddress(name: string, given: Given, family: string): SocketAddress {
  if (SocketAddress.isSocketAddress(given)) return given;
  return new SocketAddress({
    address: check.string(name, given),
    family: check.string('family', family),
  });
}

function ipOf(name: string, given: Given, family: string): Ip {
  const checked = socketAddress(name, given, family);
  return parseIp(checked.address, checked.family) as Ip;
}

function range(start: Given, end: Given, family: string): Rule {
  const [from, to] = [ipOf('start', start, family), ipOf('end', end, family)];
  if (from.value > to.value) {
    throw errors.ERR_INVALID_ARG_VALUE(
      'start',
      socketAddress('start', start, family),
      'must come before end',
    );
  }
  return {
    text: `Range: ${LABELS[from.family]} ${from.text}-${to.text}`,
    first: from.value,
    last: to.value,
  };
}

function subnet(network: Given, prefix: number, type: string): Rule {
  const { text, family, value } = ipOf('network', network, type);
  const free = BITS[family] - check.integer('prefix', prefix, { min: 0, max: BITS[family] });
  const hosts = (1n << BigInt(free)) - 1n;
  return {
    text: `Subnet: ${LABELS[family]} ${text}/${prefix}`,
    first: value & ~hosts,
    last: value | hosts,
  };
}

function cidr(notation: string): Rule {
  const slash = check.string('cidr', notation).lastIndexOf('/');
  if (slash < 0) {
    throw errors.ERR_INVALID_ARG_VALUE(
      'cidr',
      notation,
      'must contain a prefix length (e.g. "10.0.0.0/8")',
    );
  }
  const prefix = notation.slice(slash + 1);
  if (!/^\d+$/.test(prefix)) {
    throw errors.ERR_INVALID_ARG_VALUE('cidr', notation, 'prefix length must be a valid integer');
  }
  return subnet(notation.slice(0, slash), Number(prefix), notation.includes(':') ? 'ipv6' : 'ipv4');
}

function removeFrom(rules: Rule[], { first, last }: Rule): void {
  const index = rules.findLastIndex((rule) => rule.first === first && rule.last === last);
  if (index >= 0) rules.splice(index, 1);
}

export class BlockList {
  static readonly PRIVATE_RANGES: readonly string[] = Object.freeze([
    '10.0.0.0/8',
    '172.16.0.0/12',
    '192.168.0.0/16',
    '127.0.0.0/8',
    '::1/128',
    '169.254.0.0/16',
    'fe80::/10',
    'fc00::/7',
  ]);

  readonly #addresses = new Map<bigint, string>();
  #subnets: Rule[] = [];
  #ranges: Rule[] = [];

  static isBlockList(value: unknown): value is BlockList {
    return typeof value === 'object' && value !== null && #addresses in value;
  }

  #add({ text, family, value }: Ip): void {
    this.#addresses.set(value, `Address: ${LABELS[family]} ${text}`);
  }

  addAddress(address: Given, family = 'ipv4'): void {
    this.#add(ipOf('address', address, family));
  }

  addAddresses(addresses: Given[], family = 'ipv4'): void {
    check.array('addresses', addresses);
    const all = Array.from(addresses, (each, i) => ipOf(`addresses[${i}]`, each, family));
    for (const ip of all) this.#add(ip);
  }

  addRange(start: Given, end: Given, family = 'ipv4'): void {
    this.#ranges.push(range(start, end, family));
  }

  addSubnet(network: Given, prefix: number, family = 'ipv4'): void {
    this.#subnets.push(subnet(network, prefix, family));
  }

  addCIDR(notation: string): void {
    this.#subnets.push(cidr(notation));
  }

  addCIDRs(notations: string[]): void {
    this.#subnets = this.#subnets.concat(check.strings('cidrs', notations).map(cidr));
  }

  removeAddress(address: Given, family = 'ipv4'): void {
    this.#addresses.delete(ipOf('address', address, family).value);
  }

  removeRange(start: Given, end: Given, family = 'ipv4'): void {
    removeFrom(this.#ranges, range(start, end, family));
  }

  removeSubnet(network: Given, prefix: number, family = 'ipv4'): void {
    removeFrom(this.#subnets, subnet(network, prefix, family));
  }

  removeCIDR(notation: string): void {
    removeFrom(this.#subnets, cidr(notation));
  }

  clear(): void {
    this.#addresses.clear();
    this.#subnets = [];
    this.#ranges = [];
  }

  /** False for text that is no address of that family. */
  check(given: Given, type = 'ipv4'): boolean {
    const known = SocketAddress.isSocketAddress(given);
    const address = known ? given.address : check.string('address', given);
    const family = known ? given.family : check.string('family', type).toLowerCase();
    const value =
      family === 'ipv4' || family === 'ipv6' ? parseIp(address, family)?.value : undefined;
    if (value === undefined) return false;
    const covers = ({ first, last }: Rule): boolean => first <= value && value <= last;
    return this.#addresses.has(value) || this.#subnets.some(covers) || this.#ranges.some(covers);
  }

  get rules(): string[] {
    const intervals = [...this.#ranges, ...this.#subnets].map(({ text }) => text);
    return [...intervals, ...this.#addresses.values()].reverse();
  }

  get size(): number {
    return this.#addresses.size + this.#subnets.length + this.#ranges.length;
  }

  toJSON(): string[] {
    return this.rules;
  }

  /** Adds to the rules there are. Text that is no rule is passed over. */
  fromJSON(data: string | string[]): void {
    const rules: unknown = typeof data === 'string' ? JSON.parse(data) : data;
    if (!Array.isArray(rules) || !rules.every((rule) => typeof rule === 'string')) {
      throw errors.ERR_INVALID_ARG_TYPE('data', ['string', 'string[]'], rules);
    }
    for (const rule of rules) {
      const [, kind, family, first, second] = RULE.exec(rule) ?? [];
      if (kind === 'Address') this.addAddress(first, family);
      else if (kind === 'Range') this.addRange(first, second, family);
      else if (kind === 'Subnet') this.addSubnet(first, Number(second), family);
    }
  }

  [customInspect](depth: number, options: object, inspect: Inspect): unknown {
    return depth < 0 ? this : `BlockList ${inspect({ rules: this.rules }, options)}`;
  }
}

cloneable(BlockList, 'gyre:internal/net/block-list', {
  pack: (list) => list.rules.reverse(),
  unpack(rules) {
    const list = new BlockList();
    list.fromJSON(rules);
    return list;
  },
});

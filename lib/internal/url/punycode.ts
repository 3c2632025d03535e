// Punycode, from RFC 3492: the ASCII characters of a label, then a number for each other one that
// says what to insert and where.

const DIGITS = 'abcdefghijklmnopqrstuvwxyz0123456789';
const BASE = DIGITS.length;
const MAX_THRESHOLD = 26;
const FIRST_POINT = 0x80;
const FIRST_BIAS = 72;
const MAX_NUMBER = 2 ** 31 - 1;
const PREFIX = 'xn--';

function bounded(number: number): number {
  if (number <= MAX_NUMBER) return number;
  throw new RangeError('Overflow: input needs wider integers to process');
}

/** A digit below the threshold for its place is the last of its number. */
const threshold = (place: number, bias: number): number =>
  Math.min(Math.max(BASE * (place + 1) - bias, 1), MAX_THRESHOLD);

/** Section 6.1, with the parameters of section 5. */
function nextBias(number: number, length: number, isFirst: boolean): number {
  let scaled = Math.floor(number / (isFirst ? 700 : 2));
  scaled += Math.floor(scaled / length);
  let places = 0;
  for (; scaled > ((BASE - 1) * MAX_THRESHOLD) / 2; places++)
    scaled = Math.floor(scaled / (BASE - 1));
  return BASE * places + Math.floor((BASE * scaled) / (scaled + 38));
}

function spellNumber(number: number, bias: number, place = 0): string {
  const least = threshold(place, bias);
  if (number < least) return DIGITS[number];
  const [rest, radix] = [number - least, BASE - least];
  return DIGITS[least + (rest % radix)] + spellNumber(Math.floor(rest / radix), bias, place + 1);
}

export const ucs2 = {
  decode: (text: string): number[] => Array.from(text, (char) => char.codePointAt(0) as number),
  encode: (points: number[]): string => points.map((point) => String.fromCodePoint(point)).join(''),
};

export function encode(text: string): string {
  const points = ucs2.decode(text);
  const ascii = ucs2.encode(points.filter((point) => point < FIRST_POINT));
  const others = [...new Set(points)].filter((point) => point >= FIRST_POINT).sort((a, b) => a - b);
  let output = ascii === '' ? '' : `${ascii}-`;
  let [length, bias, lastPoint, lastPosition] = [ascii.length, FIRST_BIAS, FIRST_POINT, 0];
  for (const inserted of others) {
    let position = 0;
    for (const point of points) {
      if (point === inserted) {
        const number = bounded((point - lastPoint) * ++length + position - lastPosition);
        output += spellNumber(number, bias);
        bias = nextBias(number, length, length === ascii.length + 1);
        [lastPoint, lastPosition] = [point, position + 1];
      }
      if (point <= inserted) position++;
    }
  }
  return output;
}

export function decode(text: string): string {
  const asciiEnd = Math.max(text.lastIndexOf('-'), 0);
  const points = ucs2.decode(text.slice(0, asciiEnd));
  if (points.some((point) => point >= FIRST_POINT)) {
    throw new RangeError('Illegal input >= 0x80 (not a basic code point)');
  }
  let at = asciiEnd === 0 ? 0 : asciiEnd + 1;

  function readNumber(bias: number, place = 0, weight = 1): number {
    const char = text.charAt(at++);
    if (!/[a-z\d]/i.test(char)) throw new RangeError('Invalid input');
    const digit = DIGITS.indexOf(char.toLowerCase());
    const least = threshold(place, bias);
    if (digit < least) return digit * weight;
    return digit * weight + readNumber(bias, place + 1, bounded(weight * (BASE - least)));
  }

  for (let bias = FIRST_BIAS, point = FIRST_POINT, position = 0; at < text.length; position++) {
    const number = readNumber(bias);
    const length = points.length + 1;
    bias = nextBias(number, length, position === 0);
    position = bounded(position + number);
    point = bounded(point + Math.floor(position / length));
    position %= length;
    points.splice(position, 0, point);
  }
  return ucs2.encode(points);
}

/** Of an email address, only the domain is converted. */
function convertLabels(name: string, convert: (label: string) => string): string {
  const domainStart = name.indexOf('@') + 1;
  const labels = name.slice(domainStart).split(/[.\u3002\uff0e\uff61]/);
  return name.slice(0, domainStart) + labels.map(convert).join('.');
}

export function toASCII(name: string): string {
  return convertLabels(name, (label) =>
    /[\x80-\uffff]/.test(label) ? PREFIX + encode(label) : label,
  );
}

export function toUnicode(name: string): string {
  return convertLabels(name, (label) =>
    label.startsWith(PREFIX) ? decode(label.slice(PREFIX.length).toLowerCase()) : label,
  );
}

// The terminal's text attributes by name, as `util.inspect.colors` gives them to programs.

/** The code that turns an attribute on, and the one that turns it off. */
export type Attribute = [number, number];

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const BRIGHT_HUES = ['gray', ...HUES.slice(1).map((hue) => `${hue}Bright`)];

function palette(names: string[], first: number, off: number): Record<string, Attribute> {
  return Object.fromEntries(names.map((name, i) => [name, [first + i, off]]));
}

const background = (hue: string): string => `bg${hue[0].toUpperCase()}${hue.slice(1)}`;

export const colors: Record<string, Attribute | undefined> = Object.assign(Object.create(null), {
  reset: [0, 0],
  ...palette(['bold', 'dim'], 1, 22),
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  ...palette(HUES, 30, 39),
  ...palette(HUES.map(background), 40, 49),
  framed: [51, 54],
  overlined: [53, 55],
  ...palette(BRIGHT_HUES, 90, 39),
  ...palette(BRIGHT_HUES.map(background), 100, 49),
});

const OTHER_NAMES = {
  gray: ['grey', 'blackBright'],
  bgGray: ['bgGrey', 'bgBlackBright'],
  dim: ['faint'],
  strikethrough: ['crossedout', 'strikeThrough', 'crossedOut'],
  hidden: ['conceal'],
  inverse: ['swapColors', 'swapcolors'],
  doubleunderline: ['doubleUnderline'],
};

for (const [name, aliases] of Object.entries(OTHER_NAMES)) {
  for (const alias of aliases) {
    Object.defineProperty(colors, alias, {
      get: () => colors[name],
      set(attribute: Attribute) {
        colors[name] = attribute;
      },
      configurable: true,
    });
  }
}

/** An unknown name leaves the text plain. */
export function paint(text: string, name: string): string {
  const attribute = colors[name];
  return attribute === undefined ? text : `\x1b[${attribute[0]}m${text}\x1b[${attribute[1]}m`;
}

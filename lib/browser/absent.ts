// The globals that only one host has, and errors that say which.

export const NODE_GLOBALS = ['process', 'Buffer', 'global', 'setImmediate', 'clearImmediate'];
const COMMONJS_NAMES = ['require', 'module', 'exports', '__filename', '__dirname'];

export const BROWSER_GLOBALS = [
  'window',
  'self',
  'addEventListener',
  'removeEventListener',
  'dispatchEvent',
  'postMessage',
  'reportError',
  'requestAnimationFrame',
  'cancelAnimationFrame',
  'requestIdleCallback',
  'cancelIdleCallback',
  'scheduler',
  'TaskController',
  'TaskSignal',
  'PromiseRejectionEvent',
];

const DOM_NAME =
  /^(document|location|history|screen|customElements|getComputedStyle|matchMedia|alert|confirm|prompt|Node|Text|Image|Document(Fragment)?|DOMParser|(HTML\w*|SVG\w*)?Element|(Mutation|Resize|Intersection)Observer|(UI|Mouse|Keyboard|Pointer|Touch|Focus|Input|Wheel)Event)$/;

export const BELONGS_TO_NODE =
  'belongs to the Node host (--host node), and this is the browser host';
const BELONGS_TO_DOM = "belongs to a real browser's DOM, and gyre's browser host has none";

/** The global whose absence caused an error. */
export function missingName(error: unknown): string | undefined {
  if (!(error instanceof ReferenceError)) return undefined;
  const message = Object.getOwnPropertyDescriptor(error, 'message')?.value;
  return typeof message === 'string' ? /^([\w$]+) is not defined/.exec(message)?.[1] : undefined;
}

export function ownerOf(name: string): 'node' | 'browser' | 'dom' | undefined {
  if (NODE_GLOBALS.includes(name) || COMMONJS_NAMES.includes(name)) return 'node';
  if (BROWSER_GLOBALS.includes(name)) return 'browser';
  return DOM_NAME.test(name) ? 'dom' : undefined;
}

/**
 * Adds to the message of a ReferenceError. The names have to be truly absent, for `typeof` and `in`,
 * so V8 makes the error, and this is called when it is reported or its stack is read.
 */
export function nameOwner(error: unknown): void {
  const name = missingName(error) ?? '';
  const owner = ownerOf(name);
  if (owner !== 'node' && owner !== 'dom') return;
  const advice = owner === 'node' ? BELONGS_TO_NODE : BELONGS_TO_DOM;
  Reflect.set(error as Error, 'message', `${name} is not defined: it ${advice}`);
}

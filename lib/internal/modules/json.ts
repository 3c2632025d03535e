// JSON files, with errors that say where the fault is.

const HAS_POSITION = / at position \d+/;
const ENDS_EARLY = /^Unexpected end of JSON/;

/** Whether the text could be the start of a JSON document. */
function couldGoOn(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch (error) {
    const { message } = error as Error;
    return ENDS_EARLY.test(message) || message.includes(` at position ${text.length} `);
  }
}

/** V8 quotes an unexpected token's surroundings without its position, which bisection finds. */
function positionOfFault(text: string): string {
  let good = 0;
  for (let bad = text.length + 1; bad - good > 1; ) {
    const middle = (good + bad) >>> 1;
    if (couldGoOn(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  const lines = text.slice(0, good).split(/\r\n?|\n/);
  return ` at position ${good} (line ${lines.length} column ${lines[lines.length - 1].length + 1})`;
}

export function describeFault(error: unknown, text: string): string {
  const { message } = error as Error;
  return HAS_POSITION.test(message) ? message : message + positionOfFault(text);
}

export function parseJSON(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${name}: ${describeFault(error, text)}`);
  }
}

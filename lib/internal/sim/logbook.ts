// What a run tells `gyre explore`. src/explore/logbook.hpp says what each note holds.
import * as native from 'gyre:native/sim';

const NOTES = { created: 0, called: 1, destroyed: 2, timeout: 3, ceiling: 4, testFile: 5 };

export function note(kind: keyof typeof NOTES, id: number, value = 0, text = ''): void {
  native.write(NOTES[kind], id, value, text);
}

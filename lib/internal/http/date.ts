// The value of a response's Date header, made once a second.

// Taken now, since test tools replace the global.
const SystemDate = Date;
const last = { second: -1, text: '' };

export function currentDate(): string {
  const second = Math.floor(SystemDate.now() / 1000);
  if (second !== last.second) {
    last.second = second;
    last.text = new SystemDate(second * 1000).toUTCString();
  }
  return last.text;
}

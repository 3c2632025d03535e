// What Linux tells of the machine through /proc and /sys.
import * as native from 'gyre:native/fs';

/** Empty where a container hides the file. */
function report(path: string): string {
  try {
    return native.readFileSync(path, 0, true) as string;
  } catch {
    return '';
  }
}

function memory(field: string): number {
  const kibibytes = new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(report('/proc/meminfo'))?.[1];
  return Number(kibibytes ?? 0) * 1024;
}

export function totalmem(): number {
  return memory('MemTotal');
}

export function freemem(): number {
  return memory('MemAvailable');
}

export function uptime(): number {
  return Number(report('/proc/uptime').split(' ')[0]);
}

export function loadavg(): number[] {
  const fields = report('/proc/loadavg').split(' ');
  return [0, 1, 2].map((at) => Number(fields[at] ?? 0));
}

interface Cpu {
  model: string;
  speed: number;
  times: Record<'user' | 'nice' | 'sys' | 'idle' | 'irq', number>;
}

/** The unit of /proc/stat, whatever the kernel's own tick. */
const MILLISECONDS_PER_TICK = 10;

export function cpus(): Cpu[] {
  const described = report('/proc/cpuinfo').matchAll(/^model name\s*: (.*)/gm);
  const models = Array.from(described, ([, model]) => model);
  return Array.from(report('/proc/stat').matchAll(/^cpu(\d+) (.*)/gm), ([, id, counts], at) => {
    const [user, nice, sys, idle, , irq] = counts
      .split(' ')
      .map((ticks) => Number(ticks) * MILLISECONDS_PER_TICK);
    const kilohertz = Number(report(`/sys/devices/system/cpu/cpu${id}/cpufreq/scaling_cur_freq`));
    return {
      model: models[at] ?? 'unknown',
      speed: Math.floor(kilohertz / 1000),
      times: { user, nice, sys, idle, irq },
    };
  });
}

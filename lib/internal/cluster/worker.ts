// cluster.Worker. Each side adds its own disconnect() and kill().
import { callable } from 'gyre:internal/callable';
import type { Peer } from 'gyre:internal/cluster/line';
import { EventEmitter } from 'gyre:internal/events/emitter';

export type WorkerProcess = Peer & {
  exitCode?: number | null;
  signalCode?: string | null;
};

interface Options {
  id?: number;
  state?: string;
  process?: WorkerProcess;
}

class Shape extends EventEmitter {
  declare id: number;
  declare state: string;
  declare process: WorkerProcess;
  declare exitedAfterDisconnect: boolean | undefined;
  declare disconnect: (this: Shape) => Shape;
  declare destroy: (this: Shape, signal?: string) => void;

  kill(signal?: string): void {
    this.destroy(signal);
  }

  send(message: unknown, ...rest: unknown[]): boolean {
    return this.process.send?.(message, ...rest) ?? false;
  }

  isDead(): boolean {
    return (this.process.exitCode ?? this.process.signalCode ?? null) !== null;
  }

  isConnected(): boolean {
    return this.process.connected === true;
  }
}

export type Worker = Shape;
export const Worker = callable(Shape, function Worker(options?: Options | null): unknown {
  if (!(this instanceof Worker)) return Reflect.construct(Worker, [options]);
  const worker = this as Shape;
  EventEmitter.call(worker);
  worker.exitedAfterDisconnect = undefined;
  worker.state = options?.state || 'none';
  worker.id = (options?.id ?? 0) | 0;
  if (options?.process) {
    worker.process = options.process;
    for (const event of ['error', 'message']) {
      worker.process.on(event, (value: unknown, handle: unknown) =>
        worker.emit(event, value, handle),
      );
    }
  }
  return undefined;
});

import type { Cpu } from '../base/machine.js';

/** Stands in for a topology of which only the counts are known. It is numbered as Linux does on most x86 machines. */
export function sketchCpus(count: number, cores = count, sockets = 1): Cpu[] {
  return Array.from({ length: count }, (_, id) => ({
    id,
    core: id % cores,
    socket: Math.floor(((id % cores) * sockets) / cores),
    numaNode: 0,
  }));
}

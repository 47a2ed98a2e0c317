import { sum } from 'simple-statistics';
import type { Machine } from '../base/machine.js';
import { formatMebibytes, MEBIBYTE, parseBytes } from '../base/quantity.js';
import { isRecord } from '../base/record.js';
import { entryOf, type KubeletSettings, type RefuseSetting } from '../job/kubelet-settings.js';

/** Memory that pods cannot request. Undefined when the eviction threshold is a percentage. */
export function withheldMemoryBytes(settings: KubeletSettings): number | undefined {
  const defaultThreshold = settings.evictionHard && !settings.mergeDefaultEvictionSettings ? '0' : '100Mi';
  const threshold = parseBytes(entryOf(settings, 'evictionHard', 'memory.available') ?? defaultThreshold);
  const budget = (field: string): number => parseBytes(entryOf(settings, field, 'memory') ?? '0') ?? 0;
  return threshold === undefined ? undefined : threshold + budget('kubeReserved') + budget('systemReserved');
}

/** The static memory manager starts only if reservedMemory adds up to exactly what is withheld. */
export function withReservedMemory(
  settings: KubeletSettings,
  machine: Machine,
  refuse: RefuseSetting,
): KubeletSettings {
  if (settings.memoryManagerPolicy !== 'Static') return settings;
  const needed = withheldMemoryBytes(settings);
  if (!Array.isArray(settings.reservedMemory)) {
    if (needed === undefined) {
      throw refuse(
        'evictionHard',
        'the static memory manager needs reservedMemory, which cannot be worked out from this memory.available.',
        'Write the threshold as a quantity like 100Mi, or give reservedMemory.',
      );
    }
    const limits = { memory: exactly(needed) };
    return { ...settings, reservedMemory: [{ numaNode: machine.cpus[0]?.numaNode ?? 0, limits }] };
  }
  const given = sum(settings.reservedMemory.map(limitBytes));
  if (needed === undefined || given === needed) return settings;
  throw refuse(
    'reservedMemory',
    `reservedMemory adds up to ${exactly(given)}, but kubeReserved + systemReserved + the hard eviction threshold is ${exactly(needed)}.`,
    'Make them equal, or leave reservedMemory out to have it worked out.',
  );
}

function limitBytes(numaNode: unknown): number {
  return parseBytes((isRecord(numaNode) && entryOf(numaNode, 'limits', 'memory')) || '0') ?? 0;
}

function exactly(bytes: number): string {
  return bytes % MEBIBYTE === 0 ? formatMebibytes(bytes) : `${bytes}`;
}

import type { Machine } from '../base/machine.js';
import { formatMebibytes, MEBIBYTE, parseBytes } from '../base/quantity.js';
import { isRecord } from '../base/record.js';
import { entryOf, type KubeletSettings } from '../job/kubelet-settings.js';
import type { RefuseSetting } from './reservation.js';

/** Memory that pods cannot request. Undefined when the eviction threshold is a percentage. */
export function withheldMemoryBytes(settings: KubeletSettings): number | undefined {
  const defaultThreshold = settings.evictionHard ? '0' : '100Mi';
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
  const needed = withheldMemoryBytes(settings);
  if (settings.memoryManagerPolicy !== 'Static' || needed === undefined) return settings;
  if (!Array.isArray(settings.reservedMemory)) {
    const memory = needed % MEBIBYTE === 0 ? formatMebibytes(needed) : `${needed}`;
    return {
      ...settings,
      reservedMemory: [{ numaNode: machine.cpus[0]?.numaNode ?? 0, limits: { memory } }],
    };
  }
  const given = settings.reservedMemory.reduce<number>(
    (total, node: unknown) =>
      total + (parseBytes((isRecord(node) && entryOf(node, 'limits', 'memory')) || '0') ?? 0),
    0,
  );
  if (given === needed) return settings;
  throw refuse(
    'reservedMemory',
    `reservedMemory adds up to ${formatMebibytes(given)}, but kubeReserved + systemReserved + the hard eviction threshold is ${formatMebibytes(needed)}.`,
    'Make them equal, or leave reservedMemory out to have it worked out.',
  );
}

import { parseDurationMs } from '../base/duration.js';
import { parseBytes } from '../base/quantity.js';
import { suggest } from '../base/suggestion.js';
import { words } from '../job/kubelet-fields.js';
import { entryOf, keysOf } from '../job/kubelet-settings.js';
import type { NodeSketch, Objection } from './objection.js';

// The kubelet reads these after its validation: pkg/kubelet/eviction/helpers.go and cmd/kubelet/app/server.go.

const SIGNALS = words(`
  memory.available allocatableMemory.available nodefs.available nodefs.inodesFree imagefs.available
  imagefs.inodesFree containerfs.available containerfs.inodesFree pid.available`);
const RESOURCES = words('cpu memory ephemeral-storage pid');

interface Rule {
  keys: readonly string[];
  value?: { isValid: (text: string) => boolean; inWords: string };
}

const AMOUNTS: Rule = {
  keys: SIGNALS,
  value: {
    isValid: (text) =>
      text.endsWith('%') ? Number(text.slice(0, -1)) <= 100 : parseBytes(text) !== undefined,
    inWords: 'a quantity like 500Mi, or a percentage up to 100%',
  },
};

const RULES: Record<string, Rule> = {
  evictionHard: AMOUNTS,
  evictionSoft: AMOUNTS,
  evictionMinimumReclaim: AMOUNTS,
  evictionSoftGracePeriod: {
    keys: SIGNALS,
    value: {
      isValid: (text) => text === '0' || parseDurationMs(text) !== undefined,
      inWords: 'a duration like 90s',
    },
  },
  kubeReserved: { keys: RESOURCES },
  systemReserved: { keys: RESOURCES },
};

/** Eviction thresholds and reservations with which the kubelet would not start. */
export function badEntries({ config }: NodeSketch): Objection[] {
  return Object.entries(RULES).flatMap(([setting, { keys, value }]) =>
    keysOf(config, setting).flatMap((key) => {
      if (!keys.includes(key))
        return [{ setting, reason: `${setting} has no entry ${key}`, hint: suggest(key, keys) }];
      const text = entryOf(config, setting, key) ?? '';
      if (!value || value.isValid(text)) return [];
      return [{ setting, reason: `${key} in ${setting} is ${text}`, hint: `It must be ${value.inWords}.` }];
    }),
  );
}

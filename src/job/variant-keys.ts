import { isRecord } from '../base/record.js';

type Keys = Record<string, unknown>;

/** Below this many levels, a key such as memory.available or a node's label may hold dots itself. */
const DEPTHS: Record<string, number> = { kubelet: 2, resources: 2, pod: Infinity };

/** A variant's dotted key, as `--variant` and `sweep` write it. */
export function pathOfKey(key: string): string[] {
  const parts = key.split('.');
  const depth = Object.hasOwn(DEPTHS, parts[0]!) ? DEPTHS[parts[0]!]! : 1;
  return parts.length > depth ? [...parts.slice(0, depth), parts.slice(depth).join('.')] : parts;
}

export function withValue(keys: Keys, [key = '', ...rest]: readonly string[], value: unknown): Keys {
  const inner = keys[key];
  return { ...keys, [key]: rest.length === 0 ? value : withValue(isRecord(inner) ? inner : {}, rest, value) };
}

import { isRecord, mapValues } from '../../base/record.js';
import { markOf, splitAtHidden, UNMARKED } from '../../base/secrets.js';
import type { KeyPath } from '../../job/yaml-file.js';

/** The job, and the keys of those hidden values that are not known to be as they were. */
export interface Refilled {
  data: Record<string, unknown>;
  changed: string[];
  /** Stored without a mark to compare with. */
  unknown: string[];
  missing: string[];
}

/** Takes each hidden value from the same place in the job as it is written today. */
export function refillSecrets(stored: Record<string, unknown>, today: unknown): Refilled {
  const found: Omit<Refilled, 'data'> = { changed: [], unknown: [], missing: [] };
  const walk = (value: unknown, written: unknown, path: KeyPath): unknown => {
    if (Array.isArray(value))
      return value.map((item, index) => walk(item, counterpart(value, index, written), [...path, index]));
    if (isRecord(value))
      return mapValues(value, (inner, key) =>
        walk(inner, isRecord(written) ? written[key] : undefined, [...path, key]),
      );
    if (!isHidden(value)) return value;
    const state = stateOf(value, written);
    if (state !== 'same') found[state].push(describePath(path));
    return written;
  };
  return { data: walk(stored, today, []) as Refilled['data'], ...found };
}

export function describePath(path: KeyPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}

function isHidden(value: unknown): value is string {
  return typeof value === 'string' && splitAtHidden(value).length > 1;
}

function stateOf(hidden: string, written: unknown): 'same' | 'changed' | 'unknown' | 'missing' {
  // An earlier release hid whole maps and lists in this way.
  if (hidden === UNMARKED && written !== undefined && !isHidden(written)) return 'unknown';
  if (typeof written !== 'string' && typeof written !== 'number') return 'missing';
  if (isHidden(written)) return 'missing';
  const parts = splitAtHidden(hidden);
  const pattern = parts.map((part) => part.replace(/[^\w\s]/g, '\\$&')).join('([^]+?)');
  const secrets = new RegExp(`^${pattern}$`).exec(String(written))?.slice(1);
  if (!secrets) return 'missing';
  if (hidden.includes(UNMARKED)) return 'unknown';
  const again = parts.map((part, index) => part + markOf(secrets[index] ?? '')).join('');
  return again === hidden ? 'same' : 'changed';
}

/** Items may have moved since, and a secret in the wrong place would go to the wrong program. */
function counterpart(list: readonly unknown[], index: number, written: unknown): unknown {
  if (!Array.isArray(written)) return undefined;
  const item = list[index];
  const name = nameOf(item);
  if (name !== undefined) {
    const earlier = list.slice(0, index).filter((other) => nameOf(other) === name).length;
    return written.filter((other) => nameOf(other) === name)[earlier];
  }
  const isAligned =
    list.length === written.length &&
    list.every((other, at) => typeof other === 'object' || isHidden(other) || other === written[at]);
  if (isAligned) return written[index];
  return isHidden(item) ? written.find((other) => stateOf(item, other) === 'same') : undefined;
}

function nameOf(item: unknown): unknown {
  if (!isRecord(item)) return undefined;
  return item.as ?? item.name ?? item.path ?? (isRecord(item.metadata) ? item.metadata.name : undefined);
}

import { isRecord } from '../base/record.js';

// A setting's path, such as `memorySwap.swapBehavior` or `featureGates.MemoryQoS`, names it in messages and tables.

type Settings = Record<string, unknown>;

export function valueAt(settings: Settings, path: string): unknown {
  return path
    .split('.')
    .reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), settings);
}

export function settingAt(path: string, value: unknown): Settings {
  return path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value) as Settings;
}

/** Also drops the mappings that this leaves empty. */
export function withoutPaths(settings: Settings, paths: readonly string[]): Settings {
  const entries = Object.entries(settings).flatMap(([key, value]): [string, unknown][] => {
    if (paths.includes(key)) return [];
    const inner = paths
      .filter((path) => path.startsWith(`${key}.`))
      .map((path) => path.slice(key.length + 1));
    if (inner.length === 0 || !isRecord(value)) return [[key, value]];
    const rest = withoutPaths(value, inner);
    return Object.keys(rest).length > 0 ? [[key, rest]] : [];
  });
  return Object.fromEntries(entries);
}

/** A path for each field, except that each gate and policy option has its own. */
export function listedPaths(settings: Settings): string[] {
  return Object.entries(settings).flatMap(([field, value]) =>
    /^(featureGates|memorySwap|\w+PolicyOptions)$/.test(field) && isRecord(value)
      ? Object.keys(value).map((key) => `${field}.${key}`)
      : field,
  );
}

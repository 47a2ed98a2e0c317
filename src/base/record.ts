export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** Maps merge and everything else is replaced, as in the kubelet's own drop-in files. */
export function mergeRecords(
  base: Record<string, unknown>,
  over: Record<string, unknown>,
): Record<string, unknown> {
  const merged = mapValues(over, (value, key) => {
    const under = base[key];
    return isRecord(value) && isRecord(under) ? mergeRecords(under, value) : value;
  });
  return Object.fromEntries(Object.entries({ ...base, ...merged }).filter(([, value]) => value !== null));
}

/** Dotted keys, and values as text. */
export function flatten(settings: object | undefined, prefix = ''): Map<string, string> {
  return new Map(
    Object.entries(settings ?? {}).flatMap(([name, value]: [string, unknown]): [string, string][] => {
      if (value === null || value === undefined) return [];
      if (typeof value === 'object' && !Array.isArray(value)) return [...flatten(value, `${prefix}${name}.`)];
      return [[prefix + name, typeof value === 'string' && value !== '' ? value : JSON.stringify(value)]];
    }),
  );
}

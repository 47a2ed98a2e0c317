/** Sorted, distinct CPU numbers. */
export type CpuSet = readonly number[];

// The kernel's own ceiling (NR_CPUS), which also keeps a typo from allocating gigabytes.
const MAX_CPUS = 8192;

/** Reads the kernel's list format, such as `0,2-3`. Undefined when the text is not one. */
export function parseCpuList(text: string): CpuSet | undefined {
  if (text.trim() === '') return [];
  const cpus = new Set<number>();
  for (const part of text.split(',')) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(part.trim());
    if (!match) return undefined;
    const first = Number(match[1]);
    const last = Number(match[2] ?? first);
    if (last < first || last >= MAX_CPUS) return undefined;
    for (let cpu = first; cpu <= last; cpu++) cpus.add(cpu);
  }
  return [...cpus].sort((a, b) => a - b);
}

export function formatCpuList(cpus: CpuSet): string {
  const ranges: [number, number][] = [];
  for (const cpu of cpus) {
    const range = ranges.at(-1);
    if (range?.[1] === cpu - 1) range[1] = cpu;
    else ranges.push([cpu, cpu]);
  }
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(',');
}

export function cpusInBoth(a: CpuSet, b: CpuSet): CpuSet {
  return a.filter((cpu) => b.includes(cpu));
}

export function cpusWithout(a: CpuSet, removed: CpuSet): CpuSet {
  return a.filter((cpu) => !removed.includes(cpu));
}

export function sameCpus(a: CpuSet, b: CpuSet): boolean {
  return a.length === b.length && a.every((cpu, index) => cpu === b[index]);
}

import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';

export const PROFILED_PROGRAMS = ['kubelet', 'containerd'] as const;
export type ProfiledProgram = (typeof PROFILED_PROGRAMS)[number];

// An hour of a busy kubelet takes a few megabytes.
const MAX_UNPACKED_BYTES = 2 ** 28;
const NANOSECONDS = 1e9;

export interface CpuProfile {
  durationSeconds: number;
  /** The CPU time that one sample stands for. */
  periodSeconds: number;
  /** `frames` are function names, from the outermost caller inwards. */
  stacks: { frames: string[]; seconds: number }[];
}

/** Reads a gzipped pprof file, as Go writes it. Throws on anything else. */
export function parseCpuProfile(bytes: Uint8Array): CpuProfile {
  const profile = Profile.decode(gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }));
  const textAt = (index: number | bigint): string => profile.stringTable.strings[Number(index)] ?? '';
  const column = profile.sampleType.findIndex(
    ({ type, unit }) => textAt(type) === 'cpu' && textAt(unit) === 'nanoseconds',
  );
  if (column < 0 || profile.period <= 0 || profile.durationNanos <= 0)
    throw new Error('it is not a CPU profile');
  const names = new Map(profile.function.map(({ id, name }) => [id, textAt(name)]));
  // A location has a line for each function inlined at it. Like a sample's locations, they go from the leaf outwards.
  const framesAt = new Map(
    profile.location.map(({ id, line }) => [id, line.flatMap((each) => names.get(each.functionId) || [])]),
  );
  return {
    durationSeconds: Number(profile.durationNanos) / NANOSECONDS,
    periodSeconds: Number(profile.period) / NANOSECONDS,
    stacks: profile.sample.map(({ locationId, value }) => ({
      frames: locationId.flatMap((id) => framesAt.get(id) ?? []).reverse(),
      seconds: Number(value[column] ?? 0) / NANOSECONDS,
    })),
  };
}

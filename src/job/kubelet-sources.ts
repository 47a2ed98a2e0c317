import { groupBy } from '../base/group-by.js';
import { readDropIns, readKubeletFile, type ConfigFile } from './kubelet-files.js';
import { isHostFlag, parseFlags, valueOfFlags, type Flag } from './kubelet-flags.js';
import type { KubeletKeys } from './kubelet-keys.js';
import { settingAt, valueAt } from './kubelet-paths.js';
import type { Job } from './load.js';
import type { KeyPath } from './yaml-file.js';

/** A place that gives settings: a node's file, or the job's or the variant's own `kubelet` or flags. */
export interface SettingsSource {
  origin: 'file' | 'job' | 'variant';
  /** Where it is written, or its file is named. */
  level: 'job' | 'variant';
  settings: Record<string, unknown>;
  /** A flag's setting, whose earlier value it discards where a file's would merge with it. */
  overrides?: string;
  refuse(path: string, message: string, hint?: string): Error;
}

export interface KubeletSources {
  /** In rising order of precedence. */
  sources: SettingsSource[];
  flags: Flag[];
  env: Record<string, string>;
  /** Files among the drop-ins that a kubelet would not read. */
  skippedFiles: string[];
}

interface Level {
  origin: 'job' | 'variant';
  keys: KubeletKeys;
  at: KeyPath;
}

/** The file, the drop-ins, `kubelet`, then flags, as in a kubelet. Within each, the variant's follow the job's. */
export function kubeletSourcesOf({ spec, file }: Job, variantIndex: number): KubeletSources {
  const levels: Level[] = [
    { origin: 'job', keys: spec, at: [] },
    { origin: 'variant', keys: spec.variants[variantIndex]!, at: ['variants', variantIndex] },
  ];
  const main = levels.findLast(({ keys }) => keys.kubeletFile);
  const dropIns = levels.flatMap(({ origin, keys, at }) =>
    keys.kubeletDropIns
      ? [{ origin, ...readDropIns(file, [...at, 'kubeletDropIns'], keys.kubeletDropIns) }]
      : [],
  );
  const files = [
    ...(main
      ? [fileSource(readKubeletFile(file, [...main.at, 'kubeletFile'], main.keys.kubeletFile!), main.origin)]
      : []),
    ...dropIns.flatMap((folder) => folder.files.map((each) => fileSource(each, folder.origin))),
  ];
  const inline = levels.map(({ origin, keys, at }): SettingsSource => ({
    origin,
    level: origin,
    settings: keys.kubelet,
    refuse: (path, message, hint) => file.errorAt([...at, 'kubelet', ...path.split('.')], message, hint),
  }));
  const flags = levels.flatMap(({ origin, keys, at }) =>
    parseFlags(
      keys.kubeletArgs ?? [],
      (index) => (message, hint) => file.errorAt([...at, 'kubeletArgs', index], message, hint),
    ).map((flag) => ({ ...flag, origin })),
  );
  return {
    sources: [...files, ...inline, ...flagSources(flags)],
    flags,
    env: { ...levels[0]!.keys.kubeletEnv, ...levels[1]!.keys.kubeletEnv },
    skippedFiles: dropIns.flatMap(({ skipped }) => skipped),
  };
}

/** The source that has the last word on a setting. */
export function sourceOf(sources: readonly SettingsSource[], path: string): SettingsSource | undefined {
  return sources.findLast(({ settings }) => valueAt(settings, path) !== undefined);
}

function fileSource({ file, root, settings }: ConfigFile, level: Level['origin']): SettingsSource {
  return {
    origin: 'file',
    level,
    settings,
    refuse: (path, message, hint) => file.errorAt([...root, ...path.split('.')], message, hint),
  };
}

function flagSources(flags: readonly (Flag & Pick<Level, 'origin'>)[]): SettingsSource[] {
  const overriding = flags.filter((flag) => flag.setting && !isHostFlag(flag));
  return [...groupBy(overriding, ({ setting }) => setting!)].map(([setting, repeats]) => {
    const last = repeats.at(-1)!;
    return {
      origin: last.origin,
      level: last.origin,
      // The kubelet reports logging settings in forms of its own, and no plan depends on them.
      settings: setting.startsWith('logging.') ? {} : settingAt(setting, valueOfFlags(setting, repeats)),
      // Gates alone are merged one by one.
      ...(setting !== 'featureGates' && { overrides: setting }),
      refuse: (_, message, hint) => last.refuse(message, hint),
    };
  });
}

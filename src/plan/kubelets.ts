import { flatten, mergeRecords } from '../base/record.js';
import { likelyMeant } from '../base/suggestion.js';
import type { Warning } from '../base/warning.js';
import type { Kubelet } from '../experiment/experiment.js';
import { knownMinor } from '../features/gates.js';
import { unknownFields } from '../features/startup.js';
import { flagsOfMinor } from '../job/kubelet-flag-names.js';
import { formatFlag, isHostFlag, type Flag } from '../job/kubelet-flags.js';
import { withoutHostSettings } from '../job/kubelet-host.js';
import { KUBELET_KEYS } from '../job/kubelet-keys.js';
import { listedPaths, valueAt, withoutPaths } from '../job/kubelet-paths.js';
import { kubeletSettingsOf, settingRefusal } from '../job/kubelet-settings.js';
import { kubeletSourcesOf, sourceOf, type SettingsSource } from '../job/kubelet-sources.js';
import { isZero } from '../job/kubelet-zeros.js';
import type { Job } from '../job/load.js';
import { existingPath } from '../workload/source.js';

// Planning may add a CPU reservation to these, which their flag would discard. The file carries them instead.
const BUDGETS = ['kubeReserved', 'systemReserved'];

type Note = [code: string, lead: string, names: string[]];

/** A setting that a variant asks for and does not get. */
export interface Loss {
  code: 'host-settings-replaced' | 'settings-left-out' | 'setting-overridden';
  name: string;
  value: unknown;
}

/** A variant's kubelet as the job asks for it, less what belongs to another host. The warnings say what that was. */
export function askedKubelet(
  job: Job,
  index: number,
): { kubelet: Kubelet; warnings: Warning[]; losses: Loss[] } {
  const { name, kubernetes: version = job.spec.kubernetes, kubeletBinary } = job.spec.variants[index]!;
  const binary =
    kubeletBinary && existingPath(job.file, ['variants', index, 'kubeletBinary'], kubeletBinary, 'file');
  const release = binary ? undefined : version;
  const given = kubeletSourcesOf(job, index);
  const { sources, flags, env, skippedFiles } = given;
  refuseUnknownFlags(flags, release);
  const isFromFile = (path: string): boolean => sourceOf(sources, path)?.origin === 'file';
  const asked = kubeletSettingsOf(job, index, given);
  const { config, replaced } = withoutHostSettings(asked, isFromFile);
  // A node's own kubelet would also start without them. A typed one is more likely a mistake.
  const unknown = unknownFields({ config, release });
  const dropped = unknown.filter(({ setting }) => !isZero(config[setting]));
  const typed = dropped.find(({ setting }) => !isFromFile(setting));
  if (typed) throw settingRefusal(job, index)(typed.setting, `${typed.reason}.`, typed.hint);
  const lost = (code: Loss['code'], path: string): Loss => ({
    code,
    name: path,
    value: valueAt(asked, path),
  });
  const losses = [
    ...replaced.map((path) => lost('host-settings-replaced', path)),
    ...flags
      .filter(isHostFlag)
      .map((flag): Loss => ({ code: 'host-settings-replaced', name: `--${flag.name}`, value: flag.value })),
    ...dropped.map(({ setting }) => lost('settings-left-out', setting)),
    ...overridden(sources),
  ];
  const note = (code: Loss['code'], lead: string): Note => [
    code,
    lead,
    losses.filter((loss) => loss.code === code).map((loss) => loss.name),
  ];
  const notes: Note[] = [
    note('host-settings-replaced', 'the node keeps its own values for what belongs to the host'),
    note('settings-left-out', `kubelet ${version} lacks these settings`),
    ['drop-ins-skipped', 'these are skipped, as a kubelet reads only files that end in .conf', skippedFiles],
    note('setting-overridden', 'what the job gives all variants overrides these settings of its own'),
  ];
  const args = flags
    .filter((flag) => !isHostFlag(flag) && !BUDGETS.includes(flag.setting ?? ''))
    .map(formatFlag);
  return {
    kubelet: {
      version,
      binary,
      config: withoutPaths(
        config,
        unknown.map(({ setting }) => setting),
      ),
      args,
      env,
    },
    losses,
    warnings: notes
      .filter(([, , names]) => names.length > 0)
      .map(([code, lead, names]) => ({ code, message: `In variant ${name}, ${lead}: ${names.join(', ')}.` })),
  };
}

/** For a provider that starts no kubelet of its own. */
export function refuseKubeletKeys({ spec, file }: Job, provider: string): void {
  [spec, ...spec.variants].forEach((keys, position) => {
    const key = KUBELET_KEYS.find((each) => keys[each] !== undefined);
    if (!key) return;
    throw file.errorAt(
      position === 0 ? [key] : ['variants', position - 1, key],
      `the ${provider} provider starts no kubelet, so it cannot apply ${key}.`,
      'Use a provider that does, such as local, ssh or kind.',
    );
  });
}

function refuseUnknownFlags(flags: readonly Flag[], release: string | undefined): void {
  const minor = knownMinor({ release });
  if (minor === undefined) return;
  const known = flagsOfMinor(minor);
  const unknown = flags.find(({ name }) => !known.includes(name));
  if (!unknown) return;
  const meant = likelyMeant(unknown.name, known);
  throw unknown.refuse(
    `kubelet ${release} has no flag --${unknown.name}.`,
    meant ? `Did you mean --${meant}?` : 'Some settings have no flag. Write those under `kubelet`.',
  );
}

/** The job's drop-ins and `kubelet` win over a variant's file, and its flags over all but the variant's own. */
function overridden(sources: readonly SettingsSource[]): Loss[] {
  const own = sources.filter(({ level }) => level === 'variant');
  const paths = new Set(own.flatMap(({ settings }) => listedPaths(settings)));
  return [...paths].flatMap((name): Loss[] => {
    const winner = sourceOf(sources, name);
    if (winner?.level !== 'job') return [];
    const value = valueAt(sourceOf(own, name)?.settings ?? {}, name);
    const last = valueAt(winner.settings, name);
    // A mapping keeps the entries that the job does not give, unless a flag replaces it.
    const kept = winner.overrides ? { value: last } : mergeRecords({ value }, { value: last });
    const entries = flatten(kept);
    const isKept = [...flatten({ value })].every(([key, text]) => entries.get(key) === text);
    return isKept ? [] : [{ code: 'setting-overridden', name, value }];
  });
}

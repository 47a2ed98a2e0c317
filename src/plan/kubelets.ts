import { likelyMeant } from '../base/suggestion.js';
import type { Warning } from '../base/warning.js';
import type { Kubelet } from '../experiment/experiment.js';
import { knownMinor } from '../features/gates.js';
import { unknownFields } from '../features/startup.js';
import { flagsOfMinor } from '../job/kubelet-flag-names.js';
import { formatFlag, isHostFlag, type Flag } from '../job/kubelet-flags.js';
import { withoutHostSettings } from '../job/kubelet-host.js';
import { KUBELET_KEYS } from '../job/kubelet-keys.js';
import { listedPaths, withoutPaths } from '../job/kubelet-paths.js';
import { kubeletSettingsOf, settingRefusal } from '../job/kubelet-settings.js';
import { kubeletSourcesOf, sourceOf, type SettingsSource } from '../job/kubelet-sources.js';
import { isZero } from '../job/kubelet-zeros.js';
import type { Job } from '../job/load.js';
import { existingPath } from '../workload/source.js';

// Planning may add a CPU reservation to these, which their flag would discard. The file carries them instead.
const BUDGETS = ['kubeReserved', 'systemReserved'];

/** A variant's kubelet as the job asks for it, less what belongs to another host. The warnings say what that was. */
export function askedKubelet(job: Job, index: number): { kubelet: Kubelet; warnings: Warning[] } {
  const { name, kubernetes: version = job.spec.kubernetes, kubeletBinary } = job.spec.variants[index]!;
  const binary =
    kubeletBinary && existingPath(job.file, ['variants', index, 'kubeletBinary'], kubeletBinary, 'file');
  const release = binary ? undefined : version;
  const given = kubeletSourcesOf(job, index);
  const { sources, flags, env, skippedFiles } = given;
  refuseUnknownFlags(flags, release);
  const isFromFile = (path: string): boolean => sourceOf(sources, path)?.origin === 'file';
  const { config, replaced } = withoutHostSettings(kubeletSettingsOf(job, index, given), isFromFile);
  // A node's own kubelet would also start without them. A typed one is more likely a mistake.
  const unknown = unknownFields({ config, release });
  const dropped = unknown.filter(({ setting }) => !isZero(config[setting]));
  const typed = dropped.find(({ setting }) => !isFromFile(setting));
  if (typed) throw settingRefusal(job, index)(typed.setting, `${typed.reason}.`, typed.hint);
  const notes: [code: string, lead: string, names: string[]][] = [
    [
      'host-settings-replaced',
      'the node keeps its own values for what belongs to the host',
      [...replaced, ...flags.filter(isHostFlag).map((flag) => `--${flag.name}`)],
    ],
    ['settings-left-out', `kubelet ${version} lacks these settings`, dropped.map(({ setting }) => setting)],
    ['drop-ins-skipped', 'these are skipped, as a kubelet reads only files that end in .conf', skippedFiles],
    ['setting-overridden', "the job's kubeletArgs override these settings of its own", overridden(sources)],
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

/** A flag for all variants wins over one variant's setting, and so may undo the difference under test. */
function overridden(sources: readonly SettingsSource[]): string[] {
  const { settings: own } = sources.find(({ origin }) => origin === 'variant')!;
  return listedPaths(own).filter((path) => sourceOf(sources, path)?.origin === 'job');
}

import { isRecord } from '../base/record.js';
import { hideSecrets } from '../base/secrets.js';
import { kubeletSettingsOf, settingPath } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import { isRelease } from '../experiment/versions.js';
import type { ExistingNode } from '../experiment/target.js';
import { configMismatches } from './config-proof.js';

const HINT =
  'This provider changes no kubelet: choose a node that has it with nodeSelector, or leave it out.';

/** Refuses a variant whose node lacks a setting or the version that the job states. */
export function refuseUnlikeNodes(job: Job, nodes: readonly ExistingNode[]): void {
  const { spec, file } = job;
  const jobStatesVersion = isRecord(file.data) && 'kubernetes' in file.data;
  nodes.forEach(({ name, kubeletConfig, kubeletVersion }, index) => {
    const variant = spec.variants[index]!;
    const version = variant.kubernetes ?? (jobStatesVersion ? spec.kubernetes : undefined);
    if (version && !isRelease(kubeletVersion, version))
      throw file.errorAt(
        variant.kubernetes ? ['variants', index, 'kubernetes'] : ['kubernetes'],
        `variant ${variant.name} asks for kubelet ${version}, and node ${name} runs ${kubeletVersion}.`,
        HINT,
      );
    for (const [field, value] of Object.entries(kubeletSettingsOf(job, index))) {
      if (configMismatches({ [field]: value }, kubeletConfig).length === 0) continue;
      const [asked, actual = 'no such setting'] = [value, kubeletConfig[field]].map(
        (each): string | undefined => JSON.stringify(hideSecrets({ [field]: each })[field]),
      );
      throw file.errorAt(
        settingPath(job, index, field),
        `variant ${variant.name} asks for ${field} ${asked}, and node ${name} has ${actual}.`,
        HINT,
      );
    }
  });
}

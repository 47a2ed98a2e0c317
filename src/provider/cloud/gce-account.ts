import { z } from 'zod';
import { NodebenchError } from '../../base/errors.js';
import type { GceTarget } from '../../job/targets/cloud.js';
import { OWNER_LABEL, VM_PREFIX, type CloudAccount, type CloudPlace } from './cloud.js';
import { retryWhile, unlessRefused, VendorCli, type VendorTool } from './vendor-cli.js';

export type GcePlace = Extract<CloudPlace, { provider: 'gce' }>;

const GCLOUD: VendorTool = {
  program: 'gcloud',
  installHint: 'The gce provider needs the Google Cloud CLI: https://cloud.google.com/sdk/docs/install',
  // Otherwise a list that could not be fetched is a warning, and looks empty.
  env: { CLOUDSDK_CORE_DISABLE_PROMPTS: '1', CLOUDSDK_COMPUTE_ALLOW_PARTIAL_ERROR: 'false' },
  refusals: [
    {
      pattern:
        /active account selected|problem refreshing|valid credentials|Reauthentication|invalid authentication/,
      cause: 'gcloud has no working credentials.',
      hint: 'Run `gcloud auth login`.',
    },
    {
      pattern: /Quota '.*' exceeded|QUOTA_EXCEEDED/,
      cause: "The VM would exceed the project's quota.",
      hint: 'Choose a smaller `target.machineType` or another region, or ask Google for more quota.',
    },
    {
      pattern: /RESOURCE_POOL_EXHAUSTED|does not have enough resources/,
      cause: 'The zone has no such machine free.',
      hint: 'Choose another `target.zone` or `target.machineType`, or try later.',
    },
    {
      pattern: /Required '.*' permission|PERMISSION_DENIED|has not been used in project/,
      cause: 'This account may not do that in the project.',
      hint: 'Enable the Compute Engine API, and grant the account roles/compute.instanceAdmin.v1.',
    },
    {
      pattern: /was not found|Invalid value for field/,
      cause: "Google Cloud does not accept the job's target.",
      hint: 'Check its project, zone, machineType, image and subnet.',
      code: 'input',
    },
  ],
};

const configSchema = z.object({
  core: z.object({ project: z.string().optional() }).optional(),
  compute: z.object({ zone: z.string().optional() }).optional(),
});
const labelledSchema = z.array(
  z.object({ name: z.string(), labels: z.object({ [OWNER_LABEL]: z.string() }) }),
);

export async function locateGce(target: GceTarget, signal: AbortSignal): Promise<GcePlace> {
  const config =
    target.project && target.zone
      ? {}
      : await new VendorCli(GCLOUD, []).json(configSchema, ['config', 'list', '--format=json'], signal);
  const project = target.project ?? config.core?.project;
  const zone = target.zone ?? config.compute?.zone;
  if (project && zone) return { provider: 'gce', project, zone };
  const [key, property] = project ? ['zone', 'compute/zone'] : ['project', 'project'];
  throw new NodebenchError('input', `The gce provider needs a ${key}.`, {
    hint: `Set \`target.${key}\` in the job, or run \`gcloud config set ${property} NAME\`.`,
  });
}

export function gcloudAt({ project }: GcePlace): VendorCli {
  return new VendorCli(GCLOUD, ['--project', project]);
}

export function gceAccount(place: GcePlace): CloudAccount {
  const { project, zone } = place;
  const gcloud = gcloudAt(place);
  const onVm = (verb: string, name: string): string[] => ['compute', 'instances', verb, name, '--zone', zone];
  return {
    place,
    where: `GCE project ${project}, zone ${zone}`,
    async list(signal) {
      const query = ['--zones', zone, `--filter=labels.${OWNER_LABEL}:*`, '--format=json'];
      const vms = await gcloud.json(labelledSchema, ['compute', 'instances', 'list', ...query], signal);
      return vms
        .filter(({ name }) => name.startsWith(VM_PREFIX))
        .map(({ name, labels }) => ({ name, owner: labels[OWNER_LABEL] }));
    },
    async remove(name) {
      const gone = /\/instances\/[\w-]+' was not found/;
      // Looking first spares a false alarm to an account that could not create it, and so may not delete either.
      if ((await unlessRefused(gone, gcloud.text(onVm('describe', name)))) === undefined) return;
      await retryWhile(/is not ready/, () =>
        unlessRefused(gone, gcloud.text([...onVm('delete', name), '--quiet'])),
      );
    },
    removalCommand: (name) => gcloud.spell([...onVm('delete', name), '--quiet']),
  };
}

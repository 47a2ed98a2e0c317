import { basename } from 'node:path';
import { Document } from 'yaml';
import { mapValues } from '../base/record.js';
import { NODE_NAME, TRIAL_NAMESPACE } from '../cluster/layout.js';
import type { AddonImage } from '../provider/addons/addon.js';
import { withoutSecretValues } from '../provider/addons/secrets.js';
import { barePod, idlePodSpec, probeConfigMap, probedPodSpec } from '../provider/kubernetes/pod-spec.js';
import type { PodRequest } from '../provider/testbed.js';
import type { Workload } from '../workload/load.js';
import { fillIn } from '../workload/params.js';
import type { Runnable } from '../workload/prepare.js';
import { podRequest, warmUpRequest } from './cells.js';
import type { Plan } from './plan.js';
import type { PlannedVariant } from './variants.js';

const SANDBOX_IMAGE = '<sandbox image>';

interface Use {
  object: object;
  /** What it is for. */
  role: string;
  variant: string;
}

/** A YAML stream of the run's objects, after a comment that lists its images. It builds and pulls nothing. */
export function renderObjects(plan: Plan): string {
  const { provider, variants } = plan;
  if (!provider.capabilities.kubernetes)
    return `# The ${provider.name} provider uses no objects and no images.`;
  // An object that several variants use unchanged is printed once.
  const uses = new Map<string, Use[]>();
  for (const use of variants.flatMap((variant) => usesOf(plan, variant))) {
    const key = JSON.stringify([use.role, use.object]);
    uses.set(key, [...(uses.get(key) ?? []), use]);
  }
  const documents = [...uses.values()].map((same) => {
    const { object, role } = same[0]!;
    const names = [...new Set(same.map(({ variant }) => variant))];
    const scope = names.length === variants.length ? 'every variant' : names.join(', ');
    // Quoted as Kubernetes reads YAML, where a bare `on` is true.
    const document = new Document(object, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
    return `---\n${comment(`${role}; in ${scope}`)}\n${document.toString({ lineWidth: 0 })}`;
  });
  const heading = [
    'Images',
    ...imageLines(plan).map((line) => `  ${line}`),
    'Values in <angle brackets> are known only once the run has begun.',
  ];
  return `${comment(heading.join('\n'))}\n${documents.join('')}`.trimEnd();
}

function usesOf({ cells, warmUp, job: { spec }, provider }: Plan, variant: PlannedVariant): Use[] {
  const namespace = provider.capabilities.configuresKubelet ? TRIAL_NAMESPACE : '<namespace>';
  const nodeName = variant.node?.name ?? (provider.capabilities.appliesAddons ? NODE_NAME : '<node>');
  const placed = (object: { metadata?: object }): object => ({
    ...object,
    metadata: { ...object.metadata, namespace },
  });
  const podOf = (request: PodRequest): object => {
    const { workload } = request;
    const podSpec =
      workload.source.kind === 'pod-starts'
        ? idlePodSpec(SANDBOX_IMAGE)
        : probedPodSpec(request, sketchOf(workload));
    return placed(barePod('pod-<number>', nodeName, podSpec));
  };
  const addonUses = (variant.addonSet?.manifests ?? []).map((manifest): [string, object] => {
    const { name, version } = variant.addonSet!.addons.find(({ manifests }) => manifests.includes(manifest))!;
    return [`Add-on ${name} (${version}), from ${manifest.place}`, withoutSecretValues(manifest.object)];
  });
  const trialUses = cells.flatMap(({ pod, neighbour, scenario }): [string, object][] => [
    [`Workload ${pod.workload.name}`, podOf(podRequest(pod, variant))],
    ...(neighbour
      ? [
          [`Neighbour of ${pod.workload.name} in scenario ${scenario}`, podOf(podRequest(neighbour))] as [
            string,
            object,
          ],
        ]
      : []),
  ]);
  const all: [string, object][] = [
    [
      `The namespace of ${spec.name}'s trials`,
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    ],
    ['The probe', { ...placed(probeConfigMap(Buffer.alloc(0))), binaryData: { probe: '<the probe>' } }],
    ...addonUses,
    ['Started and discarded before the trials', podOf(warmUpRequest(warmUp))],
    ...trialUses,
  ];
  return all.map(([role, object]) => ({ role, object, variant: variant.name }));
}

function sketchOf({ name, source, definition, command, args = [], env, params }: Workload): Runnable {
  const folders = Object.keys(params).filter(
    (key) => definition.params[key]?.type === 'folder' && params[key],
  );
  const values = { ...params, ...Object.fromEntries(folders.map((key) => [key, `/data/${key}`])) };
  const fill = (template: string): string => fillIn(template, values);
  const program = source.kind === 'binary' ? `/${basename(source.path)}` : '<entry point>';
  return {
    image: { reference: `<image of ${name}>` },
    command: [...(command ?? [program]), ...args].map(fill),
    env: mapValues(env, fill),
    digest: '',
  };
}

function imageLines({ cells, warmUp, variants }: Plan): string[] {
  const workloads = [
    ...cells.flatMap(({ pod, neighbour }) => [pod.workload, neighbour?.workload ?? warmUp]),
    warmUp,
  ];
  const addonImages = variants
    .flatMap(({ addonSet }) => addonSet?.addons ?? [])
    .flatMap(({ images }) => images);
  const lines = [
    ...addonImages.map(describeAddonImage),
    ...workloads.flatMap(({ name, source }) => {
      if (source.kind === 'pod-starts') return [];
      if (source.kind === 'image') return `<image of ${name}>: pulled from ${source.reference}`;
      return `<image of ${name}>: ${source.kind === 'build' ? `built from ${source.folder}` : `made from ${source.path}`}`;
    }),
    `${SANDBOX_IMAGE}: a program that only waits`,
  ];
  return [...new Set(lines)];
}

function describeAddonImage({ name, source }: AddonImage): string {
  if (source.kind === 'archive') return `${name}: loaded from ${source.path}`;
  return `${name}: pulled${source.reference === name ? '' : ` from ${source.reference}`}`;
}

function comment(text: string): string {
  return text.replace(/^/gm, '# ');
}

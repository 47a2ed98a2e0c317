import { Document } from 'yaml';
import { mapValues } from '../base/record.js';
import { NODE_NAME, TRIAL_NAMESPACE } from '../cluster/layout.js';
import type { AddonImage } from '../addons/addon.js';
import type { KubeObject } from '../addons/manifests.js';
import { withoutSecretValues } from '../addons/secrets.js';
import { barePod, idlePodSpec, probeConfigMap, probedPodSpec } from '../pods/pod-spec.js';
import { objectManifest, withObjects } from '../pods/workload-objects.js';
import type { PodRequest } from '../testbed/testbed.js';
import type { Workload } from '../workload/load.js';
import { fillIn } from '../workload/params.js';
import type { Runnable } from '../workload/prepare.js';
import { podRequest, warmUpRequest } from './cases.js';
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

function usesOf({ cells, warmUp, provider: { capabilities } }: Plan, variant: PlannedVariant): Use[] {
  const namespace = capabilities.configuresKubelet ? TRIAL_NAMESPACE : '<namespace>';
  const nodeName = variant.node?.name ?? (capabilities.appliesAddons ? NODE_NAME : '<node>');
  const use = (role: string, object: object): Use => ({ role, object, variant: variant.name });
  const placed = (role: string, object: { metadata?: object }): Use =>
    use(role, withoutSecretValues({ ...object, metadata: { ...object.metadata, namespace } } as KubeObject));
  const launching = (role: string, request: PodRequest): Use[] => {
    const { workload } = request;
    const objects = workload.objects.map((object) => ({ object, name: `nodebench-<number>-${object.name}` }));
    const spec =
      workload.source.kind === 'pod-starts'
        ? idlePodSpec(SANDBOX_IMAGE)
        : withObjects(
            probedPodSpec(request, sketchOf(workload, capabilities.loadsImages !== false)),
            objects,
          );
    return [
      ...objects.map((object) => placed(`For workload ${workload.name}`, objectManifest(object))),
      placed(role, barePod('pod-<number>', nodeName, spec)),
    ];
  };
  const { addons = [], manifests = [] } = variant.addonSet ?? {};
  const probe = Object.assign(probeConfigMap(Buffer.alloc(0)), { binaryData: { probe: '<the probe>' } });
  return [
    use('For the trials', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }),
    ...(capabilities.loadsImages === false ? [placed('The probe', probe)] : []),
    ...manifests.map((manifest) => {
      const { name, version } = addons.find((addon) => addon.manifests.includes(manifest))!;
      return use(`Add-on ${name} (${version}), from ${manifest.place}`, withoutSecretValues(manifest.object));
    }),
    ...launching('Started and discarded before the trials', warmUpRequest(warmUp)),
    ...cells.flatMap(({ pod, neighbour, scenario }) => [
      ...launching(`Workload ${pod.workload.name}`, podRequest(pod, variant)),
      ...(neighbour
        ? launching(`Neighbour of ${pod.workload.name}, ${scenario}`, podRequest(neighbour))
        : []),
    ]),
  ];
}

function sketchOf(
  { name, definition, command, args = [], env, params }: Workload,
  isLoaded: boolean,
): Runnable {
  const folders = Object.keys(params).filter(
    (key) => definition.params[key]?.type === 'folder' && params[key],
  );
  const values = { ...params, ...Object.fromEntries(folders.map((key) => [key, `/data/${key}`])) };
  const fill = (template: string): string => fillIn(template, values);
  return {
    image: { reference: `<image of ${name}>`, archive: isLoaded ? { path: '', digest: '' } : undefined },
    command: [...(command ?? ['<entry point>']), ...args].map(fill),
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

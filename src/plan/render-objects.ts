import { Document } from 'yaml';
import { mapValues } from '../base/record.js';
import { hideSecrets } from '../base/secrets.js';
import { NODE_NAME } from '../cluster/layout.js';
import type { AddonImage } from '../experiment/addon.js';
import type { PodPlan, Variant } from '../experiment/experiment.js';
import { PAUSE_IMAGE } from '../experiment/image-recipe.js';
import { ownObject, podObject, probeConfigMap } from '../pods/pod-spec.js';
import type { PodImage } from '../workload/prepare.js';
import type { Plan } from './plan.js';

const ROLES = { measured: 'Workload', load: 'Load of', neighbour: 'Neighbour of' };

interface Use {
  object: object;
  /** What it is for. */
  role: string;
  variant: string;
}

/** A YAML stream of the run's objects, after a comment that lists its images. It builds and pulls nothing. */
export function renderObjects(plan: Plan): string {
  const { provider } = plan;
  const { variants } = plan.experiment;
  if (!provider.capabilities.kubernetes)
    return `# The ${provider.name} provider uses no objects and no images.`;
  // An object that several variants use unchanged is printed once.
  const uses = new Map<string, Use[]>();
  // With the job, which names the parameters whose values are secret.
  const [all] = hideSecrets([variants.flatMap((variant) => usesOf(plan, variant)), plan.job.spec] as const);
  for (const use of all) {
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

function usesOf({ experiment, provider: { capabilities } }: Plan, variant: Variant): Use[] {
  const { namespace = '<namespace>', ownsNode, loadsImages = true } = capabilities;
  const sketchOf = (reference: string): PodImage => ({
    reference,
    archive: loadsImages ? { path: '', digest: '' } : undefined,
    config: { Entrypoint: ['<entry point>'] },
    digest: '',
  });
  const node = {
    name: variant.node.name ?? (ownsNode ? NODE_NAME : '<node>'),
    images: mapValues({ ...experiment.images, [PAUSE_IMAGE]: {} }, (_, name) => sketchOf(name)),
  };
  const use = (role: string, object: object): Use => ({ role, object, variant: variant.name });
  const placed = (role: string, object: { metadata?: object }): Use =>
    use(role, { ...object, metadata: { ...object.metadata, namespace } });
  const launched = (role: string, pod: PodPlan): Use => placed(role, podObject(pod, 'pod-<number>', node));
  const { addons = [], manifests = [] } = variant.node.addons ?? {};
  const probe = Object.assign(probeConfigMap(Buffer.alloc(0)), { binaryData: { probe: '<the probe>' } });
  const hasOwnNamespace = namespace !== 'default';
  return [
    ...(hasOwnNamespace
      ? [use('For the trials', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } })]
      : []),
    ...(loadsImages ? [] : [placed('The probe', probe)]),
    ...manifests.map((manifest) => {
      const { name, version } = addons.find((addon) => addon.manifests.includes(manifest))!;
      return use(`Add-on ${name} (${version}), from ${manifest.place}`, manifest.object);
    }),
    launched('Started and discarded before the trials', experiment.warmUp),
    ...experiment.cases.flatMap(({ workload, scenario, plans }) => {
      const { objects, pods } = plans[variant.name]!;
      return [
        ...objects.map((object) => placed(`For workload ${workload}`, ownObject(object))),
        ...pods.map((pod) =>
          launched(`${ROLES[pod.role]} ${workload}${pod.role === 'neighbour' ? `, ${scenario}` : ''}`, pod),
        ),
      ];
    }),
  ];
}

function imageLines({ experiment: { images, variants } }: Plan): string[] {
  const addonImages = variants
    .flatMap(({ node }) => node.addons?.addons ?? [])
    .flatMap((addon) => addon.images);
  const lines = [
    ...addonImages.map(describeAddonImage),
    ...Object.entries(images).map(([name, { source }]) => {
      if (source.kind === 'image') return `${name}: pulled from ${source.reference}`;
      return `${name}: ${source.kind === 'build' ? `built from ${source.folder}` : `made from ${source.path}`}`;
    }),
    `${PAUSE_IMAGE}: a program that only waits`,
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

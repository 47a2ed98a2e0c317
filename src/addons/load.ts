import { existsSync } from 'node:fs';
import { parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { TRIAL_NAMESPACE } from '../cluster/layout.js';
import type { AddonEntry } from '../job/addons.js';
import { pathFrom, requireDistinct, type Job } from '../job/load.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import type { Capabilities } from '../experiment/target.js';
import type { Addon, AddonSet } from '../experiment/addon.js';
import { chooseRelease, readChannel } from './channel.js';
import { fullImageName } from '../workload/image/reference.js';
import { ImageSources } from './image-sources.js';
import { groupKindOf, manifestError, readManifests, type Manifest } from '../job/manifests.js';
import { inDependencyOrder } from './order.js';
import { adaptedToNode, footprintOf, imagesOf, reachesHost, takesExclusiveCpus } from './pod-templates.js';
import { requireWellFormedSecret } from '../job/secret-manifests.js';

const MAX_OBJECTS = 1000;

const REFUSED_KINDS: Record<string, string> = {
  'CronJob.batch': 'would run during some trials and not during others.',
  ReplicationController: 'has no controller on this node.',
};

interface Listed {
  entry: AddonEntry;
  path: KeyPath;
}

/** Reads and checks the add-ons of each variant, in the order of the variants. It needs no cluster and no network. */
export async function loadAddons(
  job: Job,
  provider: { name: string; capabilities: Capabilities },
): Promise<AddonSet[]> {
  if (!provider.capabilities.ownsNode) {
    const [first] = job.spec.variants.flatMap((_, index) => entriesOf(job, index));
    const hint = 'Use local, ssh, gce or ec2. On a cluster of your own, install them before the run.';
    throw job.file.errorAt(first?.path ?? [], `the ${provider.name} provider cannot apply add-ons.`, hint);
  }
  const loader = new AddonLoader(job);
  const sets: AddonSet[] = [];
  for (const [index, variant] of job.spec.variants.entries()) {
    const addons: Addon[] = [];
    for (const listed of entriesOf(job, index))
      addons.push(await loader.load(listed, variant.kubernetes ?? job.spec.kubernetes));
    const manifests = inDependencyOrder(addons.flatMap((addon) => addon.manifests));
    sets.push({ addons, manifests, ...footprintOf(manifests) });
  }
  loader.images.refuseUnusedArchives();
  return sets;
}

function entriesOf({ spec, file }: Job, variant: number): Listed[] {
  const byName = new Map<string, Listed>();
  const lists: [KeyPath, AddonEntry[] | undefined][] = [
    [['addons'], spec.addons],
    [['variants', variant, 'addons'], spec.variants[variant]?.addons],
  ];
  for (const [path, entries = []] of lists) {
    const names = entries.map(({ name }) => name);
    requireDistinct(file, names, (index) => [...path, index, 'name'], 'List each add-on once.');
    entries.forEach((own, index) => {
      // A version belongs to its source, so a new source inherits neither.
      const replaced = (own.manifests ?? own.channel) && {
        manifests: undefined,
        channel: undefined,
        version: undefined,
      };
      const entry = { ...byName.get(own.name)?.entry, ...replaced, ...own };
      if (own.version && !replaced && entry.manifests) {
        const hint = 'Give this variant its own manifests, or give the add-on a channel.';
        throw file.errorAt(
          [...path, index, 'version'],
          `this version of ${own.name} would have the job's manifests.`,
          hint,
        );
      }
      byName.set(own.name, { entry, path: [...path, index] });
    });
  }
  return [...byName.values()];
}

class AddonLoader {
  readonly images: ImageSources;
  readonly #job: Job;
  /** Variants mostly share their files. */
  readonly #read = new Map<string, Manifest[]>();

  constructor(job: Job) {
    this.#job = job;
    this.images = new ImageSources(job);
  }

  async load(listed: Listed, kubernetes: string): Promise<Addon> {
    const { spec, file } = this.#job;
    const { name, images = [], advertises = [], timeout = spec.timeouts.pod } = listed.entry;
    const release = await this.#release(listed, kubernetes);
    const names = [
      ...release.manifests.flatMap((manifest) =>
        imagesOf(manifest).map((image) =>
          fullImageName(
            image,
            (message, hint) => new NodebenchError('input', `${manifest.place}: ${message}`, { hint }),
          ),
        ),
      ),
      ...images.map((image) =>
        fullImageName(image, (...problem) => file.errorAt([...listed.path, 'images'], ...problem)),
      ),
    ];
    return {
      name,
      key: listed.path,
      ...release,
      images: [...new Set(names)].map((image) => this.images.find(image)),
      advertises,
      timeoutMs: parseDurationMs(timeout)!,
      takesExclusiveCpus: release.manifests.some(takesExclusiveCpus),
      reachesHost: release.manifests.some(reachesHost),
    };
  }

  async #release(
    { entry, path }: Listed,
    kubernetes: string,
  ): Promise<Pick<Addon, 'version' | 'supports' | 'manifests'>> {
    const { file } = this.#job;
    const { name, manifests, channel: channelPath, version } = entry;
    if (manifests && !channelPath) {
      const read = await this.#manifests(file, [...path, 'manifests'], manifests);
      return { version: version ?? 'unversioned', supports: undefined, manifests: read };
    }
    if (manifests || !channelPath)
      throw file.errorAt(
        path,
        `add-on ${name} needs either manifests or a channel.`,
        'Give it exactly one of the two.',
      );
    const channel = await readChannel(pathFrom(file, channelPath));
    const release = chooseRelease(channel, kubernetes, version, (problem, hint) =>
      file.errorAt([...path, 'version'], `add-on ${name} ${problem}.`, hint),
    );
    const key = ['versions', channel.releases.indexOf(release), 'manifests'];
    const read = await this.#manifests(channel.file, key, release.manifests);
    return { version: release.version, supports: release.kubernetes, manifests: read };
  }

  async #manifests(file: YamlFile, key: KeyPath, given: string | string[]): Promise<Manifest[]> {
    let all: Manifest[] = [];
    for (const path of [given].flat().map((each) => pathFrom(file, each))) {
      if (!existsSync(path))
        throw file.errorAt(key, `${path} does not exist.`, 'Name a file or folder, relative to this file.');
      const manifests = this.#read.get(path) ?? (await readManifests(path)).map(admitted);
      if (manifests.length === 0) throw file.errorAt(key, `${path} holds no objects.`);
      this.#read.set(path, manifests);
      all = all.concat(manifests);
    }
    if (all.length > MAX_OBJECTS)
      throw file.errorAt(key, `these are ${all.length} objects, past the limit of ${MAX_OBJECTS}.`);
    return all;
  }
}

function admitted(manifest: Manifest): Manifest {
  const { name, namespace } = manifest.object.metadata;
  const groupKind = groupKindOf(manifest.object);
  if (Object.hasOwn(REFUSED_KINDS, groupKind))
    throw manifestError(manifest, REFUSED_KINDS[groupKind]!, 'Use a DaemonSet, Deployment or Job.');
  if ((groupKind === 'Namespace' ? name : namespace) === TRIAL_NAMESPACE)
    throw manifestError(manifest, 'uses the namespace of the trial pods.', 'Choose another namespace.');
  requireWellFormedSecret(manifest);
  return adaptedToNode(manifest);
}

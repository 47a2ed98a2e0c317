import { digestOf } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import type { ControllerName } from '../cluster/controllers.js';
import type { Component } from '../result/format.js';
import { readImageArchive } from '../workload/image/archive.js';
import { writeImage, type Image } from '../workload/image/oci.js';
import { pullImage, type PullOptions } from '../workload/image/registry.js';
import type { Variant } from '../experiment/experiment.js';
import type { Addon } from '../experiment/addon.js';
import { supports } from './channel.js';
import { groupKindOf, type Manifest } from '../job/manifests.js';
import { makesPods } from './pod-templates.js';
import { hideSecretObject, UNMARKED } from '../base/secrets.js';

/** What the add-ons of a run need from the node, gathered before it starts. */
export interface PreparedAddons {
  /** By the name that pods use. */
  images: Record<string, Image>;
  controllers: ControllerName[];
  /** Those of every variant. */
  manifests: Manifest[];
  /** By variant, then by add-on. */
  versions: Record<string, Record<string, Component>>;
}

export async function prepareAddons(
  variants: readonly Variant[],
  kubelets: Record<string, Component>,
  options: PullOptions,
): Promise<PreparedAddons> {
  const images: PreparedAddons['images'] = {};
  const versions: PreparedAddons['versions'] = {};
  for (const { name: variant, node } of variants) {
    versions[variant] = {};
    for (const addon of node.addons?.addons ?? []) {
      requireSupport(addon, variant, kubelets[variant]!.version);
      for (const { name, source } of addon.images.filter((image) => !images[image.name])) {
        const content = await (source.kind === 'archive'
          ? readImageArchive(source.path, options.architecture)
          : pullImage(source.reference, options));
        images[name] = await writeImage('addon', options.architecture, content);
      }
      versions[variant][addon.name] = { version: addon.version, digest: digestOfAddon(addon, images) };
    }
  }
  const manifests = [...new Set(variants.flatMap(({ node }) => node.addons?.manifests ?? []))];
  return { images, versions, manifests, controllers: controllersFor(manifests) };
}

/** The same ones run in every variant, so that they are not a second difference between them. */
function controllersFor(manifests: readonly Manifest[]): ControllerName[] {
  const objects = manifests.map(({ object }) => object);
  if (objects.some(makesPods)) return ['kube-controller-manager', 'kube-scheduler'];
  // Without its controller, a deleted namespace stays for ever.
  return objects.some((object) => groupKindOf(object) === 'Namespace') ? ['kube-controller-manager'] : [];
}

/** Planning knew neither the version of a user's own kubelet, nor the newest patch of a release. */
function requireSupport({ name, version, supports: range }: Addon, variant: string, kubelet: string): void {
  if (range === undefined || supports(range, kubelet)) return;
  throw new NodebenchError(
    'input',
    `Add-on ${name} ${version} supports Kubernetes ${range}, and variant ${variant} runs kubelet ${kubelet}.`,
    {
      hint: "Set the variant's `kubernetes` to that version, so that the channel is read for it.",
    },
  );
}

/** Secrets' values are left out, since a short one could be found again from a digest. */
function digestOfAddon({ manifests, images: used }: Addon, images: Record<string, Image>): string {
  const objects = manifests.map(({ object }) => hideSecretObject(object, () => UNMARKED));
  return digestOf(JSON.stringify([objects, used.map(({ name }) => images[name]?.archive.digest)]));
}

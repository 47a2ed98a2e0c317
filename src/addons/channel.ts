import semver from 'semver';
import { z } from 'zod';
import { addonVersionValue, manifestsValue } from '../job/addons.js';
import { requireDistinct } from '../job/load.js';
import { textValue } from '../job/values.js';
import { YamlFile } from '../job/yaml-file.js';

const releaseSchema = z.strictObject({
  version: addonVersionValue.refine((version) => semver.valid(version), 'Write it like 1.2.0.'),
  kubernetes: textValue.refine((range) => semver.validRange(range), 'Write a range like ">=1.30 <1.35".'),
  manifests: manifestsValue,
});

const channelSchema = z.strictObject({ versions: z.array(releaseSchema).min(1) });

export type Release = z.infer<typeof releaseSchema>;

export interface Channel {
  file: YamlFile;
  releases: Release[];
}

export async function readChannel(path: string): Promise<Channel> {
  const file = await YamlFile.read(path);
  const { versions } = file.parse(channelSchema);
  const names = versions.map(({ version }) => semver.valid(version)!);
  requireDistinct(file, names, (index) => ['versions', index, 'version'], 'List each version once.');
  return { file, releases: versions };
}

/** The pinned version, or else the newest that supports this Kubernetes. A pre-release is chosen only by a pin. */
export function chooseRelease(
  { file, releases }: Channel,
  kubernetes: string,
  pin: string | undefined,
  refuse: (problem: string, hint: string) => Error,
): Release {
  const hint = `${file.path} offers ${releases.map((each) => `${each.version} for ${each.kubernetes}`).join('; ')}.`;
  if (pin === undefined) {
    const [newest] = releases
      .filter((release) => !semver.prerelease(release.version) && supports(release.kubernetes, kubernetes))
      .sort((a, b) => semver.rcompare(a.version, b.version));
    if (!newest) throw refuse(`has no version for Kubernetes ${kubernetes}`, hint);
    return newest;
  }
  const pinned = releases.find(({ version }) => semver.valid(version) === semver.valid(pin));
  if (!pinned) throw refuse(`has no version ${pin}`, hint);
  if (!supports(pinned.kubernetes, kubernetes))
    throw refuse(`${pin} does not support Kubernetes ${kubernetes}`, hint);
  return pinned;
}

/** A pre-release counts as the release that it leads to, and 1.34 as a patch later than any other. */
export function supports(range: string, kubernetes: string): boolean {
  const version = /^\d+\.\d+$/.test(kubernetes) ? `${kubernetes}.9999` : kubernetes;
  return semver.satisfies(semver.coerce(version) ?? '', range);
}

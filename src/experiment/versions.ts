import semver from 'semver';
import type { Kubelet } from './experiment.js';

export const MAX_KUBELET_SKEW = 3;

/** The 34 of 1.34.3. */
export function minorOf(version: string): number {
  return Number(version.split('.')[1]);
}

/** A kubelet may be older than its API server by a few minor versions, and never newer. */
export function isWithinSkew(kubeletVersion: string, apiServerVersion: string): boolean {
  const behind = minorOf(apiServerVersion) - minorOf(kubeletVersion);
  return behind >= 0 && behind <= MAX_KUBELET_SKEW;
}

/** The newest released kubelet's. A patched one's version names no release, so it has no say. */
export function apiServerVersion(
  kubelets: readonly Pick<Kubelet, 'version' | 'binary'>[],
  fallback: string,
): string {
  const releases = kubelets.filter(({ binary }) => !binary).map(({ version }) => version);
  // A bare 1.33 is its newest patch.
  const exact = (version: string): string => semver.valid(version) ?? `${version}.9999`;
  return releases.sort((a, b) => semver.rcompare(exact(a), exact(b)))[0] ?? fallback;
}

/** Whether a running version is the release that a job names. A vendor's 1.33.4-eks-1 is 1.33.4, and 1.33. */
export function isRelease(running: string, wanted: string): boolean {
  return running === wanted || semver.satisfies(semver.coerce(running) ?? '', wanted);
}

export function withoutV(version = ''): string {
  return version.replace(/^v/, '');
}

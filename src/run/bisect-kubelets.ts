import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import semver from 'semver';
import { NodebenchError } from '../base/errors.js';
import { suggest } from '../base/suggestion.js';
import type { Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import { versionValue } from '../job/values.js';
import { isWithinSkew, MAX_KUBELET_SKEW, minorOf } from '../experiment/versions.js';

/** A release or a file, with the name that it has as a variant. */
export interface Kubelet extends Pick<VariantSpec, 'name' | 'kubernetes' | 'kubeletBinary'> {
  /** As the user wrote it. */
  label: string;
}

/** Reads releases and paths, and refuses a list that is out of order or has a gap that no run could span. */
export function parseKubelets(labels: readonly string[]): Kubelet[] {
  if (labels.length < 2) {
    throw new NodebenchError('input', 'Bisecting takes at least two kubelets.', {
      hint: 'Name a good one first, then the later ones in order.',
    });
  }
  const kubelets = labels.map((label, index): Kubelet => {
    const { data: release } = versionValue.safeParse(label);
    return release === undefined
      ? { label, name: `kubelet-${index + 1}`, kubeletBinary: resolve(label) }
      : { label, name: release, kubernetes: release };
  });
  const releases = kubelets.flatMap(({ kubernetes }) => kubernetes ?? []);
  for (const [index, later] of releases.slice(1).entries()) requireStep(releases[index]!, later);
  return kubelets;
}

function requireStep(earlier: string, later: string): void {
  if (!isBefore(earlier, later)) {
    throw new NodebenchError('input', `${later} is listed after ${earlier}, and is not a later release.`, {
      hint: 'List each release once, oldest first.',
    });
  }
  if (!isWithinSkew(earlier, later)) {
    throw new NodebenchError(
      'input',
      `${earlier} and ${later} are more than ${MAX_KUBELET_SKEW} minor versions apart, so no run can hold both.`,
      { hint: `Add a release between them, such as 1.${minorOf(earlier) + MAX_KUBELET_SKEW}.` },
    );
  }
}

function isBefore(earlier: string, later: string): boolean {
  if (minorOf(earlier) !== minorOf(later)) return minorOf(earlier) < minorOf(later);
  // A bare 1.33 is the newest patch, which nothing of 1.33 follows.
  return semver.valid(earlier) !== null && (semver.valid(later) === null || semver.lt(earlier, later));
}

export function requireKubeletFile({ label, kubeletBinary }: Kubelet): void {
  if (!kubeletBinary || statSync(kubeletBinary, { throwIfNoEntry: false })?.isFile()) return;
  throw new NodebenchError('input', `${label} is neither a file nor a release like 1.34.3.`);
}

/** A file's version is not known before it runs, and outside the skew it gets only a warning. */
export function canShareRun({ kubernetes: older }: Kubelet, { kubernetes: newer }: Kubelet): boolean {
  return older === undefined || newer === undefined || isWithinSkew(older, newer);
}

/** The variant whose settings every kubelet gets. By default the last, which in most jobs has the feature on. */
export function chooseVariant({ spec: { variants } }: Job, name: string | undefined): VariantSpec {
  const variant = name === undefined ? variants.at(-1) : variants.find((each) => each.name === name);
  if (variant) return variant;
  const names = variants.map((each) => each.name);
  throw new NodebenchError('input', `The job has no variant ${name}.`, { hint: suggest(name!, names) });
}

/** The job with these kubelets as its variants, alike in all else. */
export function jobComparing(job: Job, settings: VariantSpec, kubelets: readonly Kubelet[]): Job {
  const variants = kubelets.map(({ name, kubernetes, kubeletBinary }) => ({
    ...settings,
    name,
    kubernetes,
    kubeletBinary,
  }));
  // Under a name of its own, so that history does not take these runs for the job's.
  return { ...job, spec: { ...job.spec, name: `${job.spec.name}-bisect`, variants } };
}

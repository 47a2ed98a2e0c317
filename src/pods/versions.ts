import semver from 'semver';

/** Whether a running version is the release that a job names. A vendor's 1.33.4-eks-1 is 1.33.4, and 1.33. */
export function isRelease(running: string, wanted: string): boolean {
  return running === wanted || semver.satisfies(semver.coerce(running) ?? '', wanted);
}

export function withoutV(version = ''): string {
  return version.replace(/^v/, '');
}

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

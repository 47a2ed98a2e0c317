import type { Run } from './format.js';

/** What results of the `process` provider say wherever they appear. */
export const NO_KUBERNETES = 'no Kubernetes';

export function lacksKubernetes({ provider }: Pick<Run, 'provider'>): boolean {
  return provider === 'process';
}

/** The name, followed by the caveat if it applies. */
export function withCaveat(name: string, noKubernetes: boolean): string {
  return noKubernetes ? `${name} (${NO_KUBERNETES})` : name;
}

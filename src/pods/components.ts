import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { KubeClient } from '../kube/client.js';
import type { Component } from '../result/format.js';
import { withoutV } from '../experiment/versions.js';

/** The API server and the node's runtime, as they name themselves. */
export async function readComponents(client: KubeClient, node: V1Node): Promise<Record<string, Component>> {
  const { gitVersion } = await client.json<{ gitVersion: string }>('/version');
  const [runtime = '', version = ''] = node.status?.nodeInfo?.containerRuntimeVersion.split('://') ?? [];
  return { 'kube-apiserver': { version: withoutV(gitVersion) }, [runtime]: { version } };
}

export function isReady({ status }: V1Node | V1Pod): boolean {
  return status?.conditions?.some(({ type, status: state }) => type === 'Ready' && state === 'True') ?? false;
}

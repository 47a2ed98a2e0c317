import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import { findOtherKubelets } from '../../cluster/preflight.js';
import { runOrThrow } from '../../host/host.js';
import { localHost } from '../../host/local.js';
import { shellQuote } from '../../host/quote.js';
import type { KindCluster } from '../../testbed/kind/cluster.js';
import { journalResource } from '../journal.js';
import type { Reporter } from '../../base/reporter.js';
import { containerHost, type Engine } from './engine.js';

/** Every kind node takes the whole machine for its own, so two would hand out the same exclusive CPUs. */
export async function refuseOtherNodes(engine: Engine): Promise<void> {
  const list = [engine.command, 'ps', '--filter', 'label=io.x-k8s.kind.cluster', '--format', '{{.Names}}'];
  const containers = (await runOrThrow(localHost, list, 'looking for other kind nodes'))
    .split('\n')
    .filter(Boolean);
  const others =
    containers.length === 0 && engine.isOnThisMachine ? await findOtherKubelets(localHost) : containers;
  if (others.length === 0) return;
  throw new NodebenchError(
    'run',
    `Another Kubernetes node is running beside ${engine.command}'s containers (${others.join(', ')}).`,
    {
      hint: 'Its pods would run on CPUs that ours calls exclusive. Stop it, or run `nodebench cleanup` if a killed run left it.',
    },
  );
}

export async function createCluster(
  engine: Engine,
  image: string,
  timeoutMs: number,
  { signal, onProgress }: Reporter,
): Promise<KindCluster> {
  const name = `nodebench-${randomBytes(4).toString('hex')}`;
  const container = `${name}-control-plane`;
  const kind = ['env', `KIND_EXPERIMENTAL_PROVIDER=${engine.command}`, 'kind'];
  const runKind = async (words: readonly string[], doing: string, hint?: string): Promise<void> => {
    const { exitCode, stderr } = await localHost.run([...kind, ...words, '--name', name], { signal });
    if (exitCode !== 0)
      throw new NodebenchError('run', `kind could not ${doing}:\n${errorOf(stderr)}`, { hint });
  };
  // kind locks the kubeconfig even to delete; this one is never written, and its folder outlives a killed run.
  const deletion = [
    ...kind,
    'delete',
    'cluster',
    '--name',
    name,
    '--kubeconfig',
    join(tmpdir(), `${name}.kubeconfig`),
  ];
  const entry = await journalResource({
    kind: 'kind cluster',
    description: name,
    remove: { command: deletion },
  });
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-kind-'));

  async function deleteCluster(): Promise<void> {
    const { exitCode, stderr } = await localHost.run(deletion);
    if (exitCode === 0) return entry.forget();
    throw new NodebenchError('run', `The kind cluster ${name} is still there: ${errorOf(stderr)}`, {
      hint: `Finish with: ${shellQuote(deletion)}`,
    });
  }

  try {
    onProgress(`Creating the kind cluster ${name} from ${image}`);
    const kubeconfigPath = join(folder, 'kubeconfig');
    await runKind(
      ['create', 'cluster', '--image', image, '--kubeconfig', kubeconfigPath, '--wait', `${timeoutMs}ms`],
      'create its cluster',
      "kind publishes images for only some releases. If this one is missing, name another with the target's `image`.",
    );
    return {
      node: containerHost(engine, 'the kind node', ['exec', '--privileged', '-i', container]),
      kubeconfig: await readFile(kubeconfigPath, 'utf8'),
      loadImage: (path) => runKind(['load', 'image-archive', path], 'load an image'),
      async copyIn(localPath, nodePath) {
        const copy = [engine.command, 'cp', localPath, `${container}:${nodePath}`];
        await runOrThrow(localHost, copy, 'copying a kubelet into the node', { signal });
      },
      delete: deleteCluster,
    };
  } catch (error) {
    await deleteCluster();
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

// kind narrates its steps on stderr before the error.
function errorOf(stderr: string): string {
  const lines = stderr
    .slice(Math.max(0, stderr.indexOf('ERROR: ')))
    .trim()
    .split('\n');
  return lines.slice(0, 20).join('\n');
}

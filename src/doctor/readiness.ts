import { findNodes } from '../cluster/leftovers.js';
import { findMissingTools, findOtherKubelets } from '../cluster/preflight.js';
import type { Host } from '../host/host.js';
import { localHost } from '../host/local.js';
import { NEEDS_PASSWORD, obstacleToSudo } from '../host/sudo.js';
import { orProblem, type Finding } from './finding.js';

/** Whether an embedded node could start on the host. */
export async function readinessFindings(host: Host): Promise<Finding[]> {
  const [kubelets, missing, root, leftovers] = await Promise.all([
    findOtherKubelets(host),
    findMissingTools(host),
    orProblem('root', async () => [await rootFinding(host)]),
    orProblem('leftovers', () => leftoverFindings(host)),
  ]);
  return [
    kubelets.length === 0
      ? { topic: 'kubelets', level: 'ok', found: 'no other is running' }
      : {
          topic: 'kubelets',
          level: 'problem',
          found: `another is running (${kubelets.join(', ')})`,
          meaning:
            'Its pods would run on CPUs that ours calls exclusive. Stop it, or wait for the other run to end.',
        },
    missing.length === 0
      ? { topic: 'tools', level: 'ok', found: 'all present' }
      : {
          topic: 'tools',
          level: 'problem',
          found: `missing ${missing.join(', ')}`,
          meaning: 'Install util-linux, findutils and awk.',
        },
    ...root,
    ...leftovers,
  ];
}

async function rootFinding(host: Host): Promise<Finding> {
  const topic = 'root';
  // This machine's own rootPrefix would ask for the password.
  const obstacle = host === localHost && process.getuid?.() !== 0 && (await obstacleToSudo(host));
  if (obstacle) {
    const found = `sudo ${obstacle}`;
    return obstacle === NEEDS_PASSWORD
      ? {
          topic,
          level: 'warning',
          found,
          meaning: 'A run in a terminal asks for it once. Anywhere else it fails.',
        }
      : { topic, level: 'problem', found, meaning: 'The node needs root. Run as root, or allow sudo.' };
  }
  const prefix = await host.rootPrefix();
  const { exitCode, stderr } = await host.run([...prefix, 'unshare', '--mount', '--net', '--cgroup', 'true']);
  if (exitCode === 0) return { topic, level: 'ok', found: prefix.length > 0 ? 'through sudo' : 'this user' };
  const meaning = 'In a container, run it privileged.';
  return { topic, level: 'problem', found: `may not create namespaces: ${stderr}`, meaning };
}

async function leftoverFindings(host: Host): Promise<Finding[]> {
  const dead = (await findNodes(host)).filter(({ state }) => state === 'dead');
  if (dead.length === 0) return [];
  const found = dead.map(({ name }) => name).join(', ');
  return [{ topic: 'leftovers', level: 'warning', found, meaning: '`nodebench cleanup` removes them.' }];
}

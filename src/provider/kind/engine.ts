import { release } from 'node:os';
import { z } from 'zod';
import { NodebenchError } from '../../base/errors.js';
import type { Machine } from '../../base/machine.js';
import { PROGRAM_MISSING, type Host } from '../../host/host.js';
import { goArchitecture, inspectMachine } from '../../host/inspect.js';
import { localHost } from '../../host/local.js';
import { sketchCpus } from '../sketch.js';

// In the order that kind tries them.
const ENGINES = ['docker', 'nerdctl', 'podman'];
const ANSWER_MS = 30_000;

const infoSchema = z.union([
  z
    .object({
      NCPU: z.number().min(1),
      MemTotal: z.number(),
      Architecture: z.string(),
      KernelVersion: z.string(),
      CgroupVersion: z.string().optional(),
    })
    .transform((docker) => ({
      cpus: docker.NCPU,
      memTotal: docker.MemTotal,
      arch: docker.Architecture,
      kernel: docker.KernelVersion,
      cgroupVersion: `v${docker.CgroupVersion}`,
      isPodman: false,
    })),
  z
    .object({
      host: z.object({
        cpus: z.number(),
        memTotal: z.number(),
        arch: z.string(),
        kernel: z.string(),
        cgroupVersion: z.string(),
      }),
    })
    .transform((podman) => ({ ...podman.host, isPodman: true })),
]);

/** The container engine under kind. */
export interface Engine {
  command: string;
  /** False when it runs in a VM, as on macOS. `machine` then has the right counts and a guessed layout. */
  isOnThisMachine: boolean;
  machine: Machine;
}

/** Throws unless kind could make a node here. Changes nothing. */
export async function findEngine(signal?: AbortSignal): Promise<Engine> {
  if ((await localHost.run(['kind', 'version'], { signal })).exitCode !== 0)
    throw new NodebenchError('run', 'kind is not installed.', {
      hint: 'Install it from https://kind.sigs.k8s.io, or choose another provider.',
    });
  const named = process.env.KIND_EXPERIMENTAL_PROVIDER;
  const candidates = named ? [named] : ENGINES;
  for (const command of candidates) {
    const { exitCode, stdout, stderr } = await localHost.run([command, 'info', '--format', '{{json .}}'], {
      signal,
      timeoutMs: ANSWER_MS,
    });
    if (exitCode === PROGRAM_MISSING) continue;
    const info = exitCode === 0 ? infoSchema.safeParse(JSON.parse(stdout)).data : undefined;
    // Fedora's `docker` is a script that runs Podman, and kind cannot drive that as if it were Docker.
    if (info) return describeEngine(info.isPodman ? 'podman' : command, info);
    const reason = stderr.trim().split('\n')[0]?.replace(/[.?]$/, '') || 'it does not describe its machine';
    throw new NodebenchError('run', `kind needs ${command}, which does not answer: ${reason}.`, {
      hint: 'Start it, and check that this user may use it.',
    });
  }
  throw new NodebenchError('run', `kind needs ${candidates.join(' or ')}, and none is installed.`);
}

async function describeEngine(command: string, info: z.infer<typeof infoSchema>): Promise<Engine> {
  if (info.cgroupVersion !== 'v2')
    throw new NodebenchError('run', `The kind provider needs cgroup v2, and ${command} runs on cgroup v1.`, {
      hint: 'The local provider works on both.',
    });
  const isOnThisMachine = process.platform === 'linux' && info.kernel === release();
  const machine: Machine = isOnThisMachine
    ? await inspectMachine(localHost)
    : {
        architecture: goArchitecture(info.arch),
        cpuModel: `${command}'s machine`,
        cpus: sketchCpus(info.cpus),
        memoryBytes: info.memTotal,
        kernel: info.kernel,
        cgroupVersion: 2,
      };
  return { command, isOnThisMachine, machine };
}

/** A host whose commands follow these words of the engine, such as `exec NAME`. */
export function containerHost(
  { command }: Engine,
  name: string,
  words: readonly string[],
): Pick<Host, 'name' | 'run'> {
  return { name, run: (inner, options) => localHost.run([command, ...words, ...inner], options) };
}

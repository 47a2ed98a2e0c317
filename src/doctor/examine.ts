import type { Machine } from '../base/machine.js';
import type { Host } from '../host/host.js';
import { inspectNodeHost } from '../cluster/outside-limits.js';
import { localHost } from '../host/local.js';
import type { ProviderOptions } from '../experiment/target.js';
import { targetSchema, type Target } from '../job/target.js';
import { requireSshClient } from '../provider/cloud/keys.js';
import {
  chooseCompiler,
  compilerHere,
  thisMachinesCompiler,
  type CompilerChoice,
} from '../provider/compiler.js';
import { refuseOtherNodes } from '../provider/kind/cluster.js';
import { findEngine } from '../provider/kind/engine.js';
import { obstacleToKind } from '../provider/kind/provider.js';
import type { ExistingNode } from '../experiment/target.js';
import type { Reporter } from '../base/reporter.js';
import { selectProvider } from '../provider/select.js';
import { withSshHost } from '../provider/ssh/provider.js';
import { orProblem, warningIf, type Finding } from './finding.js';
import { kernelFindings, layoutFinding, shapeFindings } from './hardware.js';
import { noiseFindings } from './noise.js';
import { binaryFindings, tryCompiler } from './programs.js';
import { readinessFindings } from './readiness.js';

type Examination = (options: ProviderOptions, reporter: Reporter) => Promise<Finding[]>;

const EXAMINATIONS: Record<Target['provider'], Examination> = {
  local: (options, reporter) =>
    examineHost(localHost, options, reporter, () => thisMachinesCompiler(options.compiler)),
  ssh: examineSshHost,
  gce: examineCloud,
  ec2: examineCloud,
  kind: examineKind,
  kubeconfig: examineCluster,
  process: examineProcesses,
  auto: examineAuto,
};

/** Checks the job's target. Changes nothing, and asks for no password. */
export function examineTarget(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  return orProblem('target', () => EXAMINATIONS[options.target.provider](options, reporter));
}

async function inspect(options: ProviderOptions, reporter: Reporter): Promise<Machine> {
  return (await selectProvider(options.target, reporter)).inspect(options, reporter);
}

function machineFindings(machine: Machine): Finding[] {
  return [...shapeFindings(machine), layoutFinding(machine), ...kernelFindings(machine)];
}

// One check after another, so that the load is not our own.
async function examineHost(
  host: Host,
  options: ProviderOptions,
  reporter: Reporter,
  findCompiler: (architecture: string) => Promise<CompilerChoice>,
): Promise<Finding[]> {
  const machine = await inspectNodeHost(host);
  return [
    ...machineFindings(machine),
    ...(await noiseFindings(host)),
    ...(await readinessFindings(host)),
    ...(await orProblem('compiler', async () => tryCompiler(await findCompiler(machine.architecture)))),
    ...(await binaryFindings(options, machine.architecture, reporter)),
  ];
}

function examineSshHost(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  return withSshHost(options, reporter.signal, (host) =>
    examineHost(host, options, reporter, (architecture) =>
      chooseCompiler(host, architecture, options.compiler),
    ),
  );
}

async function examineCloud(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  await requireSshClient();
  const machine = await inspect(options, reporter);
  const meaning = "Quota, the right to create a VM, and the VM's topology and noise show only in a run.";
  return [
    { topic: 'account', level: 'ok', found: 'the CLI has working credentials', meaning },
    ...shapeFindings(machine),
    ...(await compilerBeforeStart(options, machine, 'on the VM, which installs gcc')),
    ...(await binaryFindings(options, machine.architecture, reporter)),
  ];
}

async function examineKind(options: ProviderOptions, { signal }: Reporter): Promise<Finding[]> {
  const engine = await findEngine(signal);
  const { machine, command, isOnThisMachine } = engine;
  const unseen = "Its VM's topology and noise cannot be seen from here, and the VM's CPUs are not exclusive.";
  return [
    ...(await orProblem('engine', async () => {
      await refuseOtherNodes(engine);
      return [warningIf(!isOnThisMachine, { topic: 'engine', found: command, meaning: unseen })];
    })),
    ...(isOnThisMachine
      ? [...machineFindings(machine), ...(await noiseFindings(localHost))]
      : shapeFindings(machine).slice(0, 1)),
    ...(await compilerBeforeStart(options, machine, 'in a container')),
    { topic: 'binaries', level: 'ok', found: "from kind's node image, but for kubelets of other versions" },
  ];
}

async function examineCluster(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  const nodes = await (await selectProvider(options.target, reporter)).inspectNodes!(options, reporter);
  return [
    ...[...new Set(nodes)].map(nodeFinding),
    ...(await compilerBeforeStart(options, nodes[0]!.machine)),
  ];
}

function nodeFinding({
  name,
  machine,
  kubeletVersion,
  kubeletConfig,
  freeMillicores,
}: ExistingNode): Finding {
  const policy = kubeletConfig.cpuManagerPolicy === 'static' ? 'static' : 'none';
  const free = `${freeMillicores / 1000} of ${machine.cpus.length} CPUs free`;
  return {
    topic: 'node',
    level: 'ok',
    found: `${name}: kubelet ${kubeletVersion}, CPU manager ${policy}, ${free}`,
  };
}

/** `there` says where a run would build if this machine cannot. */
function compilerBeforeStart(
  options: ProviderOptions,
  { architecture }: Machine,
  there?: string,
): Promise<Finding[]> {
  return orProblem('compiler', async () => {
    const choice = await compilerHere(architecture, options.compiler);
    if (choice) return tryCompiler(choice);
    if (there) return [{ topic: 'compiler', level: 'ok', found: `programs are built ${there}` }];
    const meaning = 'Install gcc, or name a cross-compiler with `compiler` in the job.';
    return [{ topic: 'compiler', level: 'problem', found: `none here for linux/${architecture}`, meaning }];
  });
}

async function examineProcesses(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  return [
    ...machineFindings(await inspect(options, reporter)).filter(({ topic }) => topic !== 'cgroups'),
    ...(await noiseFindings(localHost)),
    ...(await orProblem('compiler', async () => tryCompiler(await thisMachinesCompiler(options.compiler)))),
  ];
}

// As selectProvider decides, which cannot be asked because it may prompt for a password.
async function examineAuto(options: ProviderOptions, reporter: Reporter): Promise<Finding[]> {
  const examineAs = (provider: 'local' | 'kind' | 'process'): Promise<Finding[]> =>
    examineTarget({ ...options, target: targetSchema.parse({ provider }) }, reporter);
  const local = await examineAs('local');
  const problems = local.filter(({ level }) => level === 'problem');
  const obstacles = problems.filter(({ topic }) => ['target', 'tools', 'root'].includes(topic));
  if (obstacles.length === 0 || problems.some(({ topic }) => topic === 'kubelets')) {
    return [{ topic: 'provider', level: 'ok', found: 'local' }, ...local];
  }
  const noKind = await obstacleToKind();
  const provider = noKind === undefined ? 'kind' : 'process';
  const meaning = noKind && `Results will have no Kubernetes in them. ${noKind}`;
  return [
    { topic: 'provider', level: 'warning', found: `${provider}, since a local node cannot run`, meaning },
    ...obstacles.map((obstacle): Finding => ({ ...obstacle, level: 'warning' })),
    ...(await examineAs(provider)),
  ];
}

import type { Machine } from '../base/machine.js';
import type { Host } from '../host/host.js';
import { inspectMachine } from '../host/inspect.js';
import { localHost } from '../host/local.js';
import type { Job } from '../job/load.js';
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
import type { ExistingNode, Reporter } from '../provider/provider.js';
import { selectProvider } from '../provider/select.js';
import { withSshHost } from '../provider/ssh/provider.js';
import { orProblem, warningIf, type Finding } from './finding.js';
import { kernelFindings, layoutFinding, shapeFindings } from './hardware.js';
import { noiseFindings } from './noise.js';
import { binaryFindings, tryCompiler } from './programs.js';
import { readinessFindings } from './readiness.js';

type Examination = (job: Job, reporter: Reporter) => Promise<Finding[]>;

const EXAMINATIONS: Record<Target['provider'], Examination> = {
  local: (job, reporter) =>
    examineHost(localHost, job, reporter, () => thisMachinesCompiler(job.spec.compiler)),
  ssh: examineSshHost,
  gce: examineCloud,
  ec2: examineCloud,
  kind: examineKind,
  kubeconfig: examineCluster,
  process: examineProcesses,
  auto: examineAuto,
};

/** Checks the job's target. Changes nothing, and asks for no password. */
export function examineTarget(job: Job, reporter: Reporter): Promise<Finding[]> {
  return orProblem('target', () => EXAMINATIONS[job.spec.target.provider](job, reporter));
}

async function inspect(job: Job, reporter: Reporter): Promise<Machine> {
  return (await selectProvider(job.spec.target, reporter)).inspect(job, reporter);
}

function machineFindings(machine: Machine): Finding[] {
  return [...shapeFindings(machine), layoutFinding(machine), ...kernelFindings(machine)];
}

// One check after another, so that the load is not our own.
async function examineHost(
  host: Host,
  job: Job,
  reporter: Reporter,
  findCompiler: (architecture: string) => Promise<CompilerChoice>,
): Promise<Finding[]> {
  const machine = await inspectMachine(host);
  return [
    ...machineFindings(machine),
    ...(await noiseFindings(host)),
    ...(await readinessFindings(host)),
    ...(await orProblem('compiler', async () => tryCompiler(await findCompiler(machine.architecture)))),
    ...(await binaryFindings(job, machine.architecture, reporter)),
  ];
}

function examineSshHost(job: Job, reporter: Reporter): Promise<Finding[]> {
  return withSshHost(job, reporter.signal, (host) =>
    examineHost(host, job, reporter, (architecture) => chooseCompiler(host, architecture, job.spec.compiler)),
  );
}

async function examineCloud(job: Job, reporter: Reporter): Promise<Finding[]> {
  await requireSshClient();
  const machine = await inspect(job, reporter);
  const meaning = "Quota, the right to create a VM, and the VM's topology and noise show only in a run.";
  return [
    { topic: 'account', level: 'ok', found: 'the CLI has working credentials', meaning },
    ...shapeFindings(machine),
    ...(await compilerBeforeStart(job, machine, 'on the VM, which installs gcc')),
    ...(await binaryFindings(job, machine.architecture, reporter)),
  ];
}

async function examineKind(job: Job, { signal }: Reporter): Promise<Finding[]> {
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
    ...(await compilerBeforeStart(job, machine, 'in a container')),
    { topic: 'binaries', level: 'ok', found: "from kind's node image, but for kubelets of other versions" },
  ];
}

async function examineCluster(job: Job, reporter: Reporter): Promise<Finding[]> {
  const nodes = await (await selectProvider(job.spec.target, reporter)).inspectNodes!(job, reporter);
  return [...[...new Set(nodes)].map(nodeFinding), ...(await compilerBeforeStart(job, nodes[0]!.machine))];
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
function compilerBeforeStart(job: Job, { architecture }: Machine, there?: string): Promise<Finding[]> {
  return orProblem('compiler', async () => {
    const choice = await compilerHere(architecture, job.spec.compiler);
    if (choice) return tryCompiler(choice);
    if (there) return [{ topic: 'compiler', level: 'ok', found: `programs are built ${there}` }];
    const meaning = 'Install gcc, or name a cross-compiler with `compiler` in the job.';
    return [{ topic: 'compiler', level: 'problem', found: `none here for linux/${architecture}`, meaning }];
  });
}

async function examineProcesses(job: Job, reporter: Reporter): Promise<Finding[]> {
  return [
    ...machineFindings(await inspect(job, reporter)).filter(({ topic }) => topic !== 'cgroups'),
    ...(await noiseFindings(localHost)),
    ...(await orProblem('compiler', async () => tryCompiler(await thisMachinesCompiler(job.spec.compiler)))),
  ];
}

// As selectProvider decides, which cannot be asked because it may prompt for a password.
async function examineAuto(job: Job, reporter: Reporter): Promise<Finding[]> {
  const examineAs = (provider: 'local' | 'kind' | 'process'): Promise<Finding[]> =>
    examineTarget({ ...job, spec: { ...job.spec, target: targetSchema.parse({ provider }) } }, reporter);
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

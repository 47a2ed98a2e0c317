import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { doctorCommand } from '../../src/cli/doctor.js';
import { findOtherKubelets } from '../../src/cluster/preflight.js';
import { kernelFindings } from '../../src/doctor/hardware.js';
import { judgeNoise } from '../../src/doctor/noise.js';
import { folderWith } from '../support/folder.js';
import { jobFileFor, putOnPath, standInGcloud } from '../support/clouds.js';
import { runCommands } from '../support/commands.js';
import { startSshd } from '../support/sshd.js';
import { standIns } from '../provider/kind/stand-in.js';

vi.mock('../../src/cluster/preflight.js', async (original) => ({
  ...(await original()),
  findOtherKubelets: vi.fn(),
}));

const doctor = (...args) => runCommands([doctorCommand()], ['doctor', ...args]);
const summary = (findings) => findings.map(({ level, topic, found }) => `${level} ${topic}: ${found}`);

test('turbo, steal and load are judged from two readings', () => {
  const noisy =
    'intel_pstate/no_turbo:0\ncpus 4\ncpu  800 0 0 9000 0 0 0 50 7 0\ncpu  950 0 0 9250 0 0 0 50 7 0';
  expect(summary(judgeNoise(noisy))).toEqual([
    'warning turbo: on',
    'warning steal: 5.0% of the CPU time wanted since boot',
    'warning load: 1.50 CPUs busy',
  ]);
  const quiet = 'cpufreq/boost:0\ncpus 4\ncpu  800 0 0 9000 0 0 0 0 0 0\ncpu  801 0 0 9399 0 0 0 0 0 0';
  expect(judgeNoise(quiet).map(({ level }) => level)).toEqual(['ok', 'ok', 'ok']);
  expect(summary(judgeNoise('cpus 4\ncpu  0 0 0 0\ncpu  0 0 0 0'))).toContain(
    'warning load: /proc/stat counts nothing',
  );
});

test('cgroup v1, a scaling governor, swap and isolated CPUs each get a warning with its meaning', () => {
  const tuned = { kernel: '6.8', cgroupVersion: 2, governor: 'performance', swapBytes: 0 };
  expect(kernelFindings(tuned).map(({ level }) => level)).toEqual(['ok', 'ok', 'ok']);
  const untuned = {
    kernel: '6.8',
    cgroupVersion: 1,
    governor: 'powersave',
    swapBytes: 2 ** 31,
    isolatedCpus: '2-3',
  };
  expect(summary(kernelFindings(untuned).filter(({ meaning }) => meaning))).toEqual([
    'warning cgroups: v1, kernel 6.8',
    'warning governor: powersave',
    'warning swap: 2.0 GiB',
    'warning isolcpus: 2-3',
  ]);
});

describe.runIf(process.platform === 'linux')('the command', () => {
  let cache;
  beforeEach(() => {
    vi.mocked(findOtherKubelets).mockResolvedValue([]);
    cache = folderWith();
    vi.stubEnv('NODEBENCH_CACHE', cache);
    vi.stubEnv('NODEBENCH_MIRROR', undefined);
    onTestFinished(() => void vi.unstubAllEnvs());
  });

  function asUserWhoseSudoSays(refusal) {
    const folder = putOnPath({
      sudo: `echo "$*" >>"$0.calls"; echo '${refusal}' >&2; exit 1`,
      kind: 'exit 1',
    });
    const spy = vi.spyOn(process, 'getuid').mockReturnValue(1000);
    onTestFinished(() => spy.mockRestore());
    return () => readFileSync(join(folder, 'sudo.calls'), 'utf8');
  }

  test('it names the compiler and the source of each binary, caches nothing and asks for no password', async () => {
    const sudoCalls = asUserWhoseSudoSays('sudo: a password is required');
    const folder = folderWith({ runc: '', 'v1.33.4/kubelet': '' });
    const variants = [{ name: 'old', kubernetes: '1.33' }, { name: 'new' }];
    const { stdout, exitCode } = await doctor(
      jobFileFor({ provider: 'local' }, { variants, binaries: { folder } }),
    );
    expect(stdout).toMatch(/^warning +root +sudo needs a password$/m);
    expect(stdout).toMatch(/^ok +compiler +programs are built on this machine with \S+/m);
    expect(stdout).toContain(`from ${folder}/runc\n`);
    expect(stdout).toContain(`from ${folder}/v1.33.4/kubelet, if that is 1.33\n`);
    expect(stdout).toMatch(/^ok +kube-apiserver +1\.34\.\d+, to be fetched from .*dl\.k8s\.io$/m);
    expect([exitCode, readdirSync(cache), sudoCalls()]).toEqual([0, [], '--non-interactive true\n']);
  });

  test('it lists every problem at once, and exits 3', async () => {
    asUserWhoseSudoSays('not in the sudoers file');
    vi.mocked(findOtherKubelets).mockResolvedValue(['process 7']);
    const rest = { compiler: 'no-such-cc', variants: [{ name: 'patched', kubeletBinary: 'missing' }] };
    const { stdout, exitCode } = await doctor(jobFileFor({ provider: 'local' }, rest));
    expect(stdout).toContain('A run cannot start: see kubelets, root, compiler, kubelet.');
    expect(exitCode).toBe(3);
  });

  test.for([
    [() => ({ mirror: 'mirror.example' }), 'The mirror is not an http:// or https:// URL.'],
    [
      () => ({ folder: folderWith({ containerd: '' }) }),
      'has containerd but not containerd-shim-runc-v2 or ctr.',
    ],
    [() => ({ folder: join(folderWith({ file: '' }), 'file') }), 'is, or lies below, a plain file.'],
  ])('it refuses binaries that a run would refuse, in the same words (%#)', async ([binaries, words]) => {
    asUserWhoseSudoSays('sudo: a password is required');
    const { stdout, exitCode } = await doctor(jobFileFor({ provider: 'local' }, { binaries: binaries() }));
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining(words)]);
  });

  test('without root or kind, it says that the quick job would run without Kubernetes', async () => {
    asUserWhoseSudoSays('not in the sudoers file');
    const { stdout, exitCode } = await doctor();
    expect(stdout).toMatch(/^warning +provider +process, .*\n +Results will have no Kubernetes in them/);
    expect(exitCode).toBe(0);
  });

  test('it examines an SSH host, and names one that refuses', async (context) => {
    const sshd = await startSshd(context);
    const target = { provider: 'ssh', host: 'box', configFile: sshd.file('ssh_config') };
    expect((await doctor(jobFileFor(target))).stdout).toMatch(/^ok +topology +sockets \d/m);
    const refused = await doctor(jobFileFor({ ...target, host: 'no-such-user@box' }));
    expect(refused).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('refused the login') });
  });

  test("it says that a container engine's VM cannot be seen, and makes no cluster", async () => {
    const { env, calls } = standIns();
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const { stdout, exitCode } = await doctor('--provider', 'kind');
    expect(stdout).toMatch(/^warning +engine +docker\n +Its VM's topology/);
    expect([exitCode, calls('kind create'), calls('docker run')]).toEqual([0, [], []]);
  });

  test("it checks a cloud's credentials and machine type without creating a VM", async () => {
    const gcloud = standInGcloud();
    expect((await doctor('--provider', 'gce')).stdout).toMatch(/^ok +CPUs +8 of n2-standard-8/m);
    gcloud.change({ refusals: { describe: 'You do not currently have an active account selected.' } });
    const { stdout, exitCode } = await doctor('--provider', 'gce');
    expect(stdout).toMatch(/^problem +target +gcloud has no working credentials/);
    expect([exitCode, gcloud.read().vms]).toEqual([3, {}]);
  });
});

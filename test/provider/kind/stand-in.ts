import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { folderWith } from '../../support/folder.js';

const SLICE = 'node/sys/fs/cgroup/kubelet.slice';
export const CONFINED_GROUPS = [
  'node/sys/fs/cgroup/init.scope',
  'node/sys/fs/cgroup/system.slice',
  `${SLICE}/kubelet.service`,
  `${SLICE}/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/kubelet-kubepods-burstable-pod1_a.slice`,
  `${SLICE}/kubelet-kubepods.slice/kubelet-kubepods-pod2_b.slice`,
];

/** As Docker Desktop describes itself: an engine on another kernel. */
export const DOCKER_INFO = {
  NCPU: availableParallelism(),
  MemTotal: 8 * 2 ** 30,
  Architecture: process.arch === 'x64' ? 'x86_64' : 'aarch64',
  KernelVersion: '6.10.14-linuxkit',
  CgroupVersion: '2',
};

/** A folder of stand-ins, and the environment in which they come before any real kind or engine. */
export function standIns(files = {}, programs = ['kind', 'docker', 'systemctl', 'journalctl']) {
  const usage = (group) => ({
    [`${group}/cpu.stat`]: 'usage_usec 5\n',
    [`${group}/memory.stat`]: 'anon 4096\n',
  });
  const folder = folderWith({
    calls: '',
    containers: '',
    journal: '',
    kubeconfig: '',
    info: JSON.stringify(DOCKER_INFO),
    'node/usr/bin/kubelet': "the image's kubelet",
    'node/etc/systemd/system/kubelet.service.d/10-kubeadm.conf': '',
    'node/var/lib/kubelet/config.yaml': {
      cgroupRoot: '/kubelet',
      evictionHard: { 'nodefs.available': '0%' },
    },
    'node/var/lib/kubelet/kubeadm-flags.env':
      'KUBELET_KUBEADM_ARGS="--node-ip=172.18.0.2 --pod-infra-container-image=registry.k8s.io/pause:3.10 --provider-id=kind"\n',
    'node/var/lib/kubelet/cpu_manager_state': '{"policyName":"none"}',
    'node/var/lib/kubelet/memory_manager_state': '{"policyName":"None"}',
    ...Object.fromEntries(CONFINED_GROUPS.map((group) => [`${group}/cpuset.cpus.effective`, '0-63'])),
    ...usage(`${SLICE}/kubelet.service`),
    ...usage('node/sys/fs/cgroup/system.slice/containerd.service'),
    ...files,
  });
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const program of programs) symlinkSync(join(import.meta.dirname, 'stand-in.sh'), join(bin, program));
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  return {
    folder,
    bin,
    read,
    calls: (start) =>
      read('calls')
        .split('\n')
        .filter((call) => call.startsWith(start)),
    journalled: () => readdirSync(join(folder, 'nodebench/journal')),
    env: {
      PATH: `${bin}:${process.env.PATH}`,
      STAND_IN: folder,
      XDG_STATE_HOME: folder,
      KIND_EXPERIMENTAL_PROVIDER: '',
    },
  };
}

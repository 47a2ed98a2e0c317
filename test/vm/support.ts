import { execa } from 'execa';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { HOST_STATE_SCRIPT } from '../support/node.js';
import { ALIAS } from './guest.js';

export const SSH_CONFIG = process.env.NODEBENCH_TEST_GUEST!;
export const SSH_TARGET = { provider: 'ssh', host: ALIAS, configFile: SSH_CONFIG };
/** A run takes minutes here. */
export const SHOW_PROGRESS = { stderr: ['pipe', 'inherit'] };
export const WITNESS = packagePath('test/vm/witness');

/** The guest has cores 0-1 and 2-3 on NUMA node 0, and 4-5 and 6-7 on node 1. */
export const GUEST_JOB = {
  target: SSH_TARGET,
  rounds: 1,
  scenarios: ['alone'],
  kubelet: { reservedSystemCPUs: '0-1' },
  timeouts: { node: '10m', pod: '10m' },
};

/** Runs a script as the guest's ordinary user, and returns what it prints. */
export async function inGuest(script, options = {}) {
  return (await execa('ssh', ['-F', SSH_CONFIG, ALIAS, script], options)).stdout;
}

export function guestState() {
  return inGuest(`(${HOST_STATE_SCRIPT}) | grep -v ^/run/user/
    grep cgroup2 /proc/self/mountinfo
    systemctl list-units --all --no-legend 'nodebench*'
    systemctl show --property ActiveState,MainPID containerd
    sudo find /run/containerd /var/lib/containerd -printf '%p %T@\\n' 2>/dev/null | sort`);
}

/** systemd removes an ended scope a moment later. */
export async function expectGuestState(state) {
  await expect.poll(guestState, { timeout: 120_000, interval: 2000 }).toBe(state);
}

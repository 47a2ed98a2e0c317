import { formatDuration } from '../../base/duration.js';
import { NodebenchError } from '../../base/errors.js';
import { DeadlineError, pollUntil } from '../../base/waiting.js';
import { localHost } from '../../host/local.js';
import type { SshAddress } from '../../host/ssh.js';
import { VM_USER, type Vm } from './cloud.js';
import type { VmKeys } from './keys.js';

const READY_FILE = '/run/nodebench-ready';
const POLL_MS = 3000;

// Package updates start at random times in a new VM's first hours, and would disturb the trials.
const QUIETEN = "systemctl stop 'apt-daily*.timer' 'dnf-*.timer' man-db.timer fstrim.timer";
const INSTALL_COMPILER = `if command -v apt-get; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends gcc libc6-dev
else
  dnf install -y gcc glibc-static
fi`;

/** It goes on after a failed step: an image may lack these timers, and a missing compiler has its own message. */
export function bootScript({ needsCompiler }: { needsCompiler: boolean }): string {
  return ['#!/bin/sh', QUIETEN, ...(needsCompiler ? [INSTALL_COMPILER] : []), `touch ${READY_FILE}\n`].join(
    '\n',
  );
}

/** Resolves once the VM proves its identity, lets us in and has run its boot script. */
export async function waitForBoot(
  vm: Vm,
  keys: VmKeys,
  { timeoutMs, hint, signal }: { timeoutMs: number; hint: string; signal: AbortSignal },
): Promise<SshAddress> {
  const connection = { destination: `${VM_USER}@${vm.address}`, options: keys.sshOptions() };
  const probing = ['BatchMode=yes', 'ConnectTimeout=10', 'ControlPath=none'].flatMap((option) => [
    '-o',
    option,
  ]);
  const finished = new AbortController();
  const attemptSignal = AbortSignal.any([signal, finished.signal]);
  let obstacle = 'it published no SSH host key';

  async function isReady(): Promise<boolean> {
    // Asked each time, since an image's agents may replace the keys while it boots.
    const hostKeys = await vm.hostKeys(attemptSignal);
    if (hostKeys.length === 0) return false;
    await keys.trust(hostKeys);
    const { exitCode, stderr } = await localHost.run(
      ['ssh', ...probing, ...connection.options, '--', connection.destination, `test -e ${READY_FILE}`],
      { signal: attemptSignal, timeoutMs: 60_000 },
    );
    obstacle = stderr.trim().split('\n').at(-1) || 'its boot script has not finished';
    return exitCode === 0;
  }

  try {
    await pollUntil({ what: 'the VM', timeoutMs, intervalMs: POLL_MS, signal }, isReady);
    return connection;
  } catch (error) {
    if (!(error instanceof DeadlineError)) throw error;
    const message = `The VM at ${vm.address} was not usable after ${formatDuration(timeoutMs)}: ${obstacle}`;
    throw new NodebenchError('run', message, {
      hint: `${hint} For a slow machine, raise \`timeouts.node\`.`,
    });
  } finally {
    finished.abort();
  }
}

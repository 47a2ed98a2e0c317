import { spawn } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { localHost } from '../../src/host/local.js';
import { freePort } from '../../src/host/free-port.js';
import { guestImage } from './guest-image.js';

/** An emulated Debian host: systemd, cgroup v2, 2 sockets x 2 cores x 2 threads, 2 NUMA nodes. */
export interface Guest {
  /** For `ssh -F`. It pins the guest's host key. */
  sshConfigFile: string;
  /** A user with password-less sudo. */
  destination: string;
  /** Ends the guest and forgets everything written to its disk. */
  stop(): Promise<void>;
}

export const ALIAS = 'nodebench-guest';
// Page-table isolation alone empties QEMU's TLB at every system call.
const FAST_EMULATION = 'mitigations=off init_on_alloc=0 nowatchdog tsc=reliable cryptomgr.notests';
const BOOT_TIMEOUT_MS = 10 * 60 * 1000;

/** Builds the guest on first use, boots it, and resolves once it has finished starting. */
export async function startGuest(signal?: AbortSignal): Promise<Guest> {
  const image = await guestImage(signal);
  const folder = await mkdtemp(join(tmpdir(), 'nodebench-guest-'));
  const port = await freePort();
  const sshConfigFile = await writeSshConfig(folder, image, port);

  // The parent-death signal ends the guest even when the test runner is killed outright.
  const qemu = spawn('setpriv', ['--pdeathsig', 'KILL', ...qemuCommand(port)], {
    cwd: image,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  const keepTail = (text: unknown): void => void (output = `${output}${String(text)}`.slice(-4000));
  qemu.on('error', keepTail);
  qemu.stdout.on('data', keepTail);
  qemu.stderr.on('data', keepTail);
  const closed = new Promise((resolve) => qemu.on('close', resolve));

  const guest: Guest = {
    sshConfigFile,
    destination: ALIAS,
    async stop() {
      qemu.kill('SIGKILL');
      await closed;
      await rm(folder, { recursive: true, force: true });
    },
  };
  try {
    const deadline = Date.now() + BOOT_TIMEOUT_MS;
    while (!(await hasBooted(guest, signal))) {
      if (qemu.exitCode !== null || qemu.signalCode !== null) throw new Error(`QEMU ended:\n${output}`);
      if (Date.now() > deadline) throw new Error(`The guest did not finish booting:\n${output}`);
      await sleep(1000, undefined, { signal });
    }
    return guest;
  } catch (error) {
    await guest.stop();
    throw error;
  }
}

function qemuCommand(port: number): string[] {
  return [
    ['qemu-system-x86_64', '-nodefaults', '-no-reboot', '-display', 'none', '-serial', 'stdio'],
    // QEMU shows hardware threads only on an Intel CPU. The features turned off are slow to emulate.
    ['-accel', 'tcg,thread=multi', '-cpu', 'max,vendor=GenuineIntel,la57=off,erms=off,fsrm=off'],
    ['-smp', '8,sockets=2,cores=2,threads=2', '-m', '6G'],
    ...[0, 1].map((node) => [
      ['-object', `memory-backend-ram,id=memory${node},size=3G`],
      ['-numa', `node,nodeid=${node},cpus=${node * 4}-${node * 4 + 3},memdev=memory${node}`],
    ]),
    ['-kernel', 'vmlinuz', '-initrd', 'initrd'],
    ['-append', `root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 ${FAST_EMULATION}`],
    ['-drive', 'file=disk.raw,format=raw,if=virtio,snapshot=on'],
    ['-netdev', `user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:${port}-:22`],
    ['-device', 'virtio-net-pci,netdev=net,romfile=', '-device', 'virtio-rng-pci'],
  ].flat(2);
}

async function writeSshConfig(folder: string, image: string, port: number): Promise<string> {
  const knownHostsFile = join(folder, 'known_hosts');
  await writeFile(knownHostsFile, `${ALIAS} ${await readFile(join(image, 'host-key.pub'), 'utf8')}`);
  const settings = [
    `Host ${ALIAS}`,
    'HostName 127.0.0.1',
    `Port ${port}`,
    'User tester',
    `IdentityFile "${join(image, 'user-key')}"`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `HostKeyAlias ${ALIAS}`,
    `UserKnownHostsFile "${knownHostsFile}"`,
    'StrictHostKeyChecking yes',
    'BatchMode yes',
    // The default exchange is post-quantum, and takes seconds under emulation.
    'KexAlgorithms curve25519-sha256',
  ];
  const sshConfigFile = join(folder, 'ssh_config');
  await writeFile(sshConfigFile, `${settings.join('\n  ')}\n`);
  return sshConfigFile;
}

async function hasBooted({ sshConfigFile, destination }: Guest, signal?: AbortSignal): Promise<boolean> {
  const ssh = ['ssh', '-F', sshConfigFile, '-o', 'ConnectTimeout=5', destination];
  const { stdout } = await localHost.run([...ssh, 'systemctl is-system-running --wait'], {
    signal,
    timeoutMs: 60_000,
  });
  return ['running', 'degraded'].includes(stdout.trim());
}

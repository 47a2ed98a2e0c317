import { relative } from 'node:path';
import { execa } from 'execa';
import { digestOfFile } from '../../src/base/digest.js';
import { packagePath } from '../../src/base/package.js';
import { resolveKubernetesBinary, resolveNodeBinaries } from '../../src/cluster/binaries/resolve.js';
import { runOrThrow } from '../../src/host/host.js';
import { SshHost } from '../../src/host/ssh.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { inGuest, SSH_CONFIG, SSH_TARGET } from './support.js';

const PACKAGE_FILES = ['package.json', 'dist', 'src/cluster/node', 'workloads', 'test/vm/witness'];

/** The guest has no network, so it gets this machine's Node.js, package and node binaries, in ~/installed. */
export async function installInGuest() {
  const cwd = packagePath('.');
  const { stdout } = await execa('npm', ['ls', '--omit=dev', '--all', '--parseable'], { cwd });
  const dependencies = stdout
    .split('\n')
    .map((path) => relative(cwd, path))
    .filter(Boolean);
  const unneeded = ['--exclude=*.map', '--exclude=*.ts', '--exclude=*.md'];
  const archive = execa('tar', ['-c', ...unneeded, ...PACKAGE_FILES, ...dependencies], {
    cwd,
    buffer: false,
  });
  await inGuest('mkdir -p installed/binaries && tar -xm -C installed', { input: archive.stdout });
  await archive;

  const options = { architecture: 'amd64' } as const;
  const programs = [
    { name: 'node', path: process.execPath, digest: await digestOfFile(process.execPath) },
    await resolveKubernetesBinary('kubelet', DEFAULT_KUBERNETES, options),
    await resolveKubernetesBinary('kube-apiserver', DEFAULT_KUBERNETES, options),
    ...(await resolveNodeBinaries(options)),
  ];
  const host = await SshHost.connect({ destination: SSH_TARGET.host, options: ['-F', SSH_CONFIG] });
  try {
    for (const program of programs) {
      const link = ['ln', '-sf', await host.provide(program), `installed/binaries/${program.name}`];
      await runOrThrow(host, link, `installing ${program.name}`);
    }
  } finally {
    await host.close();
  }
}

import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { providerOptionsOf } from '../../src/experiment/target.js';
import { shellQuote } from '../../src/host/quote.js';
import { loadJob } from '../../src/job/load.js';
import { journalFolder } from '../../src/provider/journal.js';
import { printed } from './cli.js';
import { folderWith } from './folder.js';

export function findProgram(name) {
  return execaSync('sh', ['-c', 'command -v "$0"', name], { reject: false }).stdout || undefined;
}

/** Puts shell scripts first on the PATH for the length of the test. */
export function putOnPath(scripts: Record<string, string>) {
  const folder = folderWith();
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(folder, name), 0o755);
  }
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

/** Gives the test its own journal. Returns a function that lists it. */
export function ownJournal() {
  vi.stubEnv('XDG_STATE_HOME', folderWith());
  onTestFinished(() => void vi.unstubAllEnvs());
  return () => (existsSync(journalFolder()) ? readdirSync(journalFolder()) : []);
}

export function jobFileFor(target, rest = {}) {
  const job = { target, variants: [{ name: 'a' }], workloads: [{ name: 'npb-cg' }], ...rest };
  return join(folderWith({ 'job.yaml': job }), 'job.yaml');
}

export async function optionsFor(target, rest?) {
  return providerOptionsOf(await loadJob(jobFileFor(target, rest)));
}

export function recordingReporter(signal = new AbortController().signal) {
  const warnings = [];
  return { signal, warnings, onProgress() {}, onWarning: (warning) => warnings.push(warning) };
}

/** A stand-in gcloud. Given a test's sshd, every VM is that server. */
export function standInGcloud(initial = {}, sshd?) {
  const folder = folderWith();
  const stateFile = join(folder, 'state.json');
  const read = () => JSON.parse(readFileSync(stateFile, 'utf8'));
  const state = {
    config: { core: { project: 'lab' }, compute: { zone: 'europe-west4-a' } },
    machineType: { guestCpus: 8, memoryMb: 32_768 },
    vms: {},
    refusals: {},
    calls: [],
    authorizedKeysFile: sshd?.file('user-key.pub') ?? join(folder, 'authorized'),
    hostKey: sshd ? readFileSync(sshd.file('host-key.pub'), 'utf8') : 'ssh-ed25519 AAAA',
    ...initial,
  };
  writeFileSync(stateFile, JSON.stringify(state));
  const gcloud = [process.execPath, packagePath('test/support/gcloud-stand-in.mjs'), stateFile];
  const ssh = sshd && [
    findProgram('ssh'),
    '-F',
    '/dev/null',
    '-p',
    `${sshd.port}`,
    '-l',
    userInfo().username,
  ];
  putOnPath({
    gcloud: `exec ${shellQuote(gcloud)} "$@"`,
    // No boot script has run on the test's server, so its mark is not looked for.
    ssh: ssh
      ? `for word; do shift; [ "$word" != 'test -e /run/nodebench-ready' ] || word=true; set -- "$@" "$word"; done
exec ${shellQuote(ssh)} "$@"`
      : 'exit 0',
  });
  return { read, change: (changes) => writeFileSync(stateFile, JSON.stringify({ ...read(), ...changes })) };
}

/** The real aws CLI against moto, both inside a network namespace that has nothing but loopback. */
export async function isolatedAws(context) {
  const [aws, moto, ip] = ['aws', 'moto_server', 'ip'].map(findProgram);
  if (!aws || !moto || !ip) context.skip('It needs aws, moto_server and ip on the PATH.');
  const isolate = ['--user', '--map-root-user', '--net'];
  if ((await execa('unshare', [...isolate, 'true'], { reject: false })).failed)
    context.skip('It needs user and network namespaces.');
  const home = folderWith({ config: '' });
  const clean = ['env', '-i', `PATH=${process.env.PATH}`, `HOME=${home}`, 'AWS_EC2_METADATA_DISABLED=true'];
  const serve = ['sh', '-ec', '"$0" link set lo up; exec "$1" -H 127.0.0.1 -p 5000', ip, moto];
  const server = execa('unshare', [...isolate, ...clean, ...serve], { reject: false });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  await printed(server.stderr, /Running on/);

  const enter = ['nsenter', `--target=${server.pid}`, '--user', '--net', '--preserve-credentials'];
  const keysFile = join(home, 'keys');
  const useKeys = (present) =>
    writeFileSync(keysFile, present ? 'AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing' : '');
  useKeys(true);
  for (const name of ['AWS_PROFILE', 'AWS_REGION', 'AWS_DEFAULT_REGION']) vi.stubEnv(name, undefined);
  const callsFile = join(home, 'calls');
  putOnPath({
    aws: `echo "$*" >>${shellQuote([callsFile])}
exec ${shellQuote([...enter, ...clean])} $(cat ${shellQuote([keysFile])}) ${shellQuote([aws])} --endpoint-url http://127.0.0.1:5000 "$@"`,
    // moto invents public addresses, which nothing may dial.
    ssh: 'exit 0',
  });
  return {
    useKeys,
    calls: () => readFileSync(callsFile, 'utf8'),
    ec2: async (...args) =>
      JSON.parse((await execa('aws', ['ec2', ...args, '--region', 'us-east-1'])).stdout),
  };
}

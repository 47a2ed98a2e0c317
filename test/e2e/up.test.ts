import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { inspectMachine } from '../../src/host/inspect.js';
import { localHost } from '../../src/host/local.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { nodebench, printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode } from '../support/node.js';
import { allowedCpusOf, descendantsOf } from '../support/processes.js';

beforeEach(requireNode);

// Prints the status that each URL answers with when no credentials are given, or "refused".
const ASK_ANONYMOUSLY = `
import http from 'node:http';
import https from 'node:https';
for (const url of process.argv.slice(1)) {
  console.log(await new Promise((resolve) => (url.startsWith('https') ? https : http)
    .get(url, { rejectUnauthorized: false, agent: false }, (reply) => resolve(reply.resume().statusCode))
    .on('error', () => resolve('refused'))));
}`;

test('up holds a node for kubectl, confined, closed to others, alone on the machine, and gone after Ctrl-C', async () => {
  const before = hostState();
  const cwd = folderWith();
  const up = nodebench(['up', '--variant', 'static'], { cwd });
  onTestFinished(() => void up.kill());
  await printed(up.stdout, /export KUBECONFIG=/);

  const kubeconfig = join(cwd, 'nodebench.kubeconfig');
  const { architecture, cpus } = await inspectMachine(localHost);
  const kubectl = await resolveKubernetesBinary('kubectl', DEFAULT_KUBERNETES, { architecture });
  const { stdout } = await execa(kubectl.path, [
    '--kubeconfig',
    kubeconfig,
    '--cache-dir',
    cwd,
    'get',
    'node',
    'nodebench',
    '-o',
    'json',
  ]);
  expect(JSON.parse(stdout).status.capacity.cpu).toBe(`${cpus.length}`);

  const daemons = descendantsOf(up.pid).filter(({ name }) => /^(etcd|kube|containerd)/.test(name));
  expect(daemons).toHaveLength(4);
  expect(new Set([up, ...daemons].map(({ pid }) => allowedCpusOf(pid))).size).toBe(1);
  expect(allowedCpusOf(up.pid)).not.toBe(allowedCpusOf(process.pid));

  const folder = readdirSync('/tmp').find(
    (name) => name.startsWith('nodebench-node-') && !before.includes(name),
  );
  expect([statSync(`/tmp/${folder}`).mode & 0o777, statSync(kubeconfig).mode & 0o777]).toEqual([
    0o700, 0o600,
  ]);
  const ask = [process.execPath, '--input-type=module', '-e', ASK_ANONYMOUSLY];
  const { server } = JSON.parse(readFileSync(kubeconfig, 'utf8')).clusters[0].cluster;
  expect((await localHost.run([...ask, `${server}/api/v1/pods`])).stdout).toBe('401');
  // etcd and the kubelet listen only in the node's namespace, and want credentials even there.
  const inside = [...(await localHost.rootPrefix()), 'nsenter', '--net', '--target', `${daemons[0].pid}`];
  const urls = [
    'https://127.0.0.1:2379/version',
    'https://127.0.0.1:10250/pods',
    'http://127.0.0.1:10255/pods',
  ];
  expect((await localHost.run([...inside, ...ask, ...urls])).stdout).toBe('refused\n401\nrefused');

  const second = await nodebench(['run', 'quick'], { cwd });
  expect([second.exitCode, second.stderr]).toEqual([
    3,
    expect.stringContaining('Another kubelet is running'),
  ]);

  up.kill('SIGINT');
  expect((await up).exitCode).toBe(130);
  expect([existsSync(kubeconfig), hostState()]).toEqual([false, before]);
});

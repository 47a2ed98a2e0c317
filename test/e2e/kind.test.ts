import {
  createReadStream,
  createWriteStream,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { CONFINED_GROUPS, standIns } from '../provider/kind/stand-in.js';
import { withBenchOf, withConfig } from '../support/bench.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { NATIVE } from '../workload/fixtures.js';

const JOB = { rounds: 1, seed: 1, scenarios: ['aggressor'], workloads: [TINY_WORKLOAD] };

/** Answers each `systemctl start kubelet` by restarting a real kubelet with the configuration that was written. */
async function playSystemd({ folder, read }, { activate, variants: [variant], testbed }) {
  const starts = [];
  const saveLog = async (daemon, text) =>
    daemon === 'kubelet' && writeFileSync(join(folder, 'journal'), text);
  const state = join(folder, 'node/var/lib/kubelet');
  await execa('mkfifo', ['orders', 'answers'], { cwd: folder });
  // Open for writing too, so that neither pipe ends between two callers.
  const orders = createReadStream(join(folder, 'orders'), { flags: 'r+' });
  const answers = createWriteStream(join(folder, 'answers'), { flags: 'r+' });
  async function start() {
    const config = JSON.parse(read('node/var/lib/kubelet/config.yaml'));
    const program = read('node/usr/bin/kubelet').slice(0, 1000);
    starts.push({ config, files: readdirSync(state), program });
    // A variant's flags end the line of its launcher.
    const args = /^#!.*"\$@" (.*)/s.exec(program)?.[1].match(/--[^\s']+/g) ?? [];
    try {
      await activate(withConfig(variant, { ...config, cgroupRoot: undefined }, args), {
        reset: true,
        saveLog,
      });
      for (const file of [join(state, 'cpu_manager_state'), join(folder, 'active')]) writeFileSync(file, '');
    } catch {
      // Hands over the log of the kubelet that would not start.
      await testbed.close();
    }
    answers.write('done\n');
  }
  const onOrder = () => void start();
  orders.on('data', onOrder);
  const stop = () => {
    orders.off('data', onOrder).destroy();
    writeFileSync(join(folder, 'orders'), 'ends the pending read\n', { flag: 'r+' });
    answers.end();
  };
  return { starts, stop };
}

test('the kind provider runs a job through stand-ins for kind and docker that front a real node', async (context) => {
  await requireNode(context);
  const stage = standIns({ 'real.yaml': { ...JOB, variants: [NONE] } });
  const { folder, read, calls, journalled } = stage;
  const kubelet = await resolveKubernetesBinary('kubelet', DEFAULT_KUBERNETES, { architecture: NATIVE });
  const run = (name, variants) => {
    writeFileSync(
      join(folder, `${name}.json`),
      JSON.stringify({ ...JOB, target: { provider: 'kind' }, variants }),
    );
    // As on macOS, no compiler of this machine will do.
    return nodebench(['run', `${name}.json`, '--out', name], {
      cwd: folder,
      env: { ...stage.env, CC: 'false' },
    });
  };

  await withBenchOf(join(folder, 'real.yaml'), async (bench) => {
    writeFileSync(join(folder, 'kubeconfig'), (await bench.activate(bench.variants[0])).cluster.kubeconfig);
    const { starts, stop } = await playSystemd(stage, bench);
    try {
      const good = await run('good', [NONE, { ...STATIC, kubeletBinary: kubelet.path }]);
      expect(good.exitCode, good.stderr).toBe(0);
      const trials = readTrials(join(folder, 'good'));
      const outcomes = trials.map(
        ({ variant, status, placement }) => `${variant} ${status} ${placement.exclusive}`,
      );
      expect(outcomes.sort((a, b) => a.localeCompare(b))).toEqual(['none ok false', 'static ok true']);
      expect(trials[0].metrics.kubelet_memory_bytes).toBe(4096);

      const { fingerprint } = readRun(join(folder, 'good'));
      expect(fingerprint.variants.static.kubelet.digest).toBe(kubelet.digest);
      for (const { config, files, program } of starts) {
        expect(files).toEqual(['config.yaml', 'kubeadm-flags.env']);
        expect(config).toMatchObject({ cgroupRoot: '/kubelet', evictionHard: { 'nodefs.available': '0%' } });
        expect(program === "the image's kubelet").toBe(config.cpuManagerPolicy === 'none');
      }
      expect(starts).toHaveLength(2);
      for (const group of CONFINED_GROUPS)
        expect(read(`${group}/cpuset.cpus.effective`).trim()).toBe(fingerprint.reservedCpus);
      expect(read('images').match(/(?<=nodebench\.local\/)[\w-]+/g)).toEqual([
        'npb-cg',
        'aggressor',
        'pause',
      ]);
      expect(calls('docker run').length).toBeGreaterThan(0);

      // A second cluster starts from the image again.
      renameSync(join(folder, 'node/usr/bin/kubelet.image'), join(folder, 'node/usr/bin/kubelet'));
      const bad = await run('bad', [{ name: 'bad', kubeletArgs: ['--housekeeping-interval=novel'] }]);
      expect(bad.exitCode, bad.stderr).toBe(3);
      expect(bad.stderr).toMatch(/kubelet ended unexpectedly: .*novel/);
      expect(readFileSync(join(folder, 'bad/logs/round-1/bad/node/kubelet.log'), 'utf8')).toContain('novel');
    } finally {
      stop();
    }
  });
  expect(calls('kind delete')).toHaveLength(2);
  expect(journalled()).toEqual([]);
});

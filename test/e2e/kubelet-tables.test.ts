import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { FIRST_MINOR, GATE_TABLE } from '../../src/features/gate-table.js';
import { isGateOn, rejectedGates } from '../../src/features/gates.js';
import { startupObjections } from '../../src/features/startup.js';
import { minorOf } from '../../src/experiment/versions.js';
import { KUBELET_FLAGS } from '../../src/job/kubelet-flag-names.js';
import { folderWith } from '../support/folder.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { machineWith } from '../support/plans.js';

const GATES = GATE_TABLE.trim()
  .split('\n')
  .map((line) => line.split(' '));

const CONFIGS = [
  { cpuCFSQuotaPeriod: '10ms' },
  { cpuCFSQuotaPeriod: '10ms', featureGates: { CustomCPUCFSQuotaPeriod: true } },
  { cpuCFSQuotaPeriod: '2s', featureGates: { CustomCPUCFSQuotaPeriod: true } },
  { memorySwap: { swapBehavior: 'LimitedSwap' } },
  { memorySwap: { swapBehavior: 'UnlimitedSwap' }, featureGates: { NodeSwap: true } },
  { imageMaximumGCAge: '1h' },
  { enableSystemLogQuery: true },
  { memoryThrottlingFactor: 0.5 },
  { memoryThrottlingFactor: 1.5 },
  { imageGCHighThresholdPercent: 80 },
  { maxParallelImagePulls: 2 },
  { maxParallelImagePulls: 2, serializeImagePulls: true },
  { shutdownGracePeriod: '5s' },
  { shutdownGracePeriodCriticalPods: '5s' },
  { shutdownGracePeriod: '500ms' },
  { topologyManagerPolicy: 'tight' },
  { hairpinMode: 'veth' },
  { cgroupsPerQOS: false },
  { cgroupsPerQOS: false, enforceNodeAllocatable: [] },
  { cgroupsPerQOS: false, enforceNodeAllocatable: ['none'] },
  { enforceNodeAllocatable: ['none', 'pods'] },
];

describe.skipIf(process.platform !== 'linux').each(['1.29.4', '1.32.3', '1.34.3'])(
  'kubelet %s',
  (release) => {
    async function outputOf(...args) {
      const { path } = await resolveKubernetesBinary('kubelet', release, BINARY_OPTIONS);
      const { stdout, stderr } = await promisify(execFile)(path, args).catch((error) => error);
      return stdout + stderr;
    }

    /** One field is always invalid, so that the kubelet ends before it does anything. */
    async function isRejected(config) {
      const head = { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration' };
      const folder = folderWith({ config: { ...head, ...config, iptablesDropBit: 99 } });
      const output = await outputOf('--config', join(folder, 'config'));
      expect(output).toContain('iptablesDropBit');
      return output.split('invalid configuration').length > 2;
    }

    test('has the flags, gates and defaults of the tables', async () => {
      const help = await outputOf('--help');
      const flags = Array.from(help.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm), ([, name]) => name);
      expect(flags.filter((flag) => !KUBELET_FLAGS.includes(flag))).toEqual([
        'config',
        'config-dir',
        'help',
        'version',
      ]);
      const printed = [...help.matchAll(/(\w+)=true\|false \(\w+ - default=(\w+)\)/g)];
      expect(printed.length).toBeGreaterThan(100);
      for (const [, gate, byDefault] of printed) {
        expect(rejectedGates({ release, config: { featureGates: { [gate]: true } } })).toEqual([]);
        expect([undefined, byDefault === 'true'], gate).toContain(isGateOn({ release, config: {} }, gate));
      }
    });

    test('takes every gate that the table lets through, and none of a sample of the rest', async () => {
      const codes = GATES.map(([history, gate]) => ({ gate, code: history[minorOf(release) - FIRST_MINOR] }));
      const having = (pattern) => codes.filter(({ code }) => pattern.test(code));
      const answerTo = (gates) => outputOf('--config=/dev/null/absent', `--feature-gates=${gates.join()}`);
      for (const value of [true, false]) {
        const open = having(value ? /[^.F]/ : /[^.T]/).map(({ gate }) => `${gate}=${value}`);
        expect(await answerTo(open)).toContain('failed to load kubelet config file');
      }
      expect(await answerTo([`${having(/T/)[0].gate}=false`])).toContain('locked to true');
      expect(await answerTo([`${having(/\./)[0].gate}=true`])).toContain('unrecognized feature gate');
    });

    test('rejects the settings that planning says it does', async () => {
      for (const config of CONFIGS) {
        const objections = startupObjections({ release, config, machine: machineWith() });
        expect(await isRejected(config), JSON.stringify(config)).toBe(objections.length > 0);
      }
    });
  },
);

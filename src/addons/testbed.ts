import type { V1Pod } from '@kubernetes/client-node';
import { parseDurationMs } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { pollUntil } from '../base/waiting.js';
import type { NodeShell } from '../cluster/node-shell.js';
import type { Reporter } from '../provider/provider.js';
import { TrialFault, type Testbed } from '../testbed/testbed.js';
import { Installer } from './installer.js';
import type { PreparedAddons } from './prepare.js';
import { awaitVacated, addonProblem, lastingPods } from './proof.js';
import { maskSecrets } from './secrets.js';

export { prepareAddons } from './prepare.js';

const RECONCILE_GRACE_MS = 5000;
// A workload's own ConfigMap or Secret, which the kubelet's reset unmounts.
const WORKLOAD_VOLUME = /~(secret|configmap)\/nodebench-\d+-[^/]*$/;

export interface AddonHost {
  shell: NodeShell;
  podTimeoutMs: number;
  reporter: Reporter;
}

/** The embedded testbed, with each variant's add-ons installed after its kubelet starts and removed before it stops. */
export async function withAddons(
  testbed: Testbed,
  { versions, controllers, manifests }: PreparedAddons,
  { shell, podTimeoutMs: timeoutMs, reporter }: AddonHost,
): Promise<Testbed> {
  const installer = new Installer({
    cluster: testbed.cluster!,
    timeoutMs,
    hasControllers: controllers.length > 0,
  });
  const opening = AbortSignal.any([reporter.signal, testbed.lost]);
  await installer.validate(manifests, opening);
  await installer.awaitControllers(opening);
  let running: V1Pod[] = [];
  let reconcilePeriodMs = 0;
  let mayHaveChangedHost = false;

  return {
    ...testbed,
    addons: versions,
    async switchTo(variant, signal) {
      const addonSet = variant.addonSet!;
      await installer.takeDown(addonSet.manifests, signal);
      await awaitUnmounted(shell, timeoutMs, signal);
      const config = await testbed.switchTo(variant, signal);
      reconcilePeriodMs = parseDurationMs(String(config?.cpuManagerReconcilePeriod)) ?? 0;
      mayHaveChangedHost = addonSet.addons.some(({ reachesHost }) => reachesHost);
      await installer.install(addonSet, signal);
      running = lastingPods(await installer.pods(signal));
      return config;
    },
    async proveAddons(exclusiveCpus, signal) {
      // Also where no add-on runs, so that every variant does the same around a trial.
      const pods = await installer.pods(signal);
      const problem = addonProblem(running, pods);
      if (problem) throw new TrialFault('invalid', 'addon', maskSecrets(problem, manifests));
      if (exclusiveCpus.length === 0) return;
      await awaitVacated(shell, pods, exclusiveCpus, {
        timeoutMs: reconcilePeriodMs + RECONCILE_GRACE_MS,
        signal,
      });
    },
    async close() {
      // Ending the node kills its pods outright, and one that tuned the machine must get to undo that.
      if (mayHaveChangedHost) {
        await installer.takeDown([], testbed.lost).catch((error: unknown) => {
          const message = `The add-ons did not stop in order, so what they changed on the machine may remain: ${messageOf(error)}`;
          reporter.onWarning({ code: 'addon-not-stopped', message });
        });
      }
      await testbed.close();
    },
  };
}

/** The kubelet's folder is about to be wiped, and a volume still mounted in it may be a folder of the host. */
async function awaitUnmounted(shell: NodeShell, timeoutMs: number, signal: AbortSignal): Promise<void> {
  await pollUntil(
    { what: "the add-ons' volumes to be unmounted", timeoutMs, intervalMs: 100, signal },
    async () => {
      const { stdout } = await shell.run(['grep', '-o', ' /var/lib/kubelet/[^ ]*', '/proc/self/mountinfo']);
      return stdout.split('\n').every((mount) => mount === '' || WORKLOAD_VOLUME.test(mount));
    },
  );
}

import { NodebenchError } from '../base/errors.js';
import { isRecord, mergeRecords } from '../base/record.js';
import { formatToml, parseToml, type TomlTable } from '../job/containerd-config.js';
import { command, type Daemon } from './daemons.js';
import { CONTAINERD_DEBUG_SOCKET, CONTAINERD_METRICS_PORT, NODE_ADDRESS, NODE_ROOT } from './layout.js';
import type { NodeShell } from './node-shell.js';

export interface RuntimeOptions {
  sandboxImage: string;
  /** Opens containerd's metrics, which have no authentication, within the node's network. */
  runtimeMetrics?: boolean;
  /** TOML that is merged over the node's own. */
  runtimeConfig?: string | undefined;
}

const CONTAINERD_CONFIG_FILE = `${NODE_ROOT}/containerd.toml`;
const CONTAINERD_COMMAND = command('containerd', { config: CONTAINERD_CONFIG_FILE });

export const CONTAINERD: Daemon = {
  name: 'containerd',
  cgroup: 'runtime',
  // For crun's libraries. A wrapper around crun would add to each call's time.
  command: ['env', `LD_LIBRARY_PATH=${NODE_ROOT}/files`, ...CONTAINERD_COMMAND],
};

/** By their paths in the node. */
export function runtimeFiles(runtime: RuntimeOptions): Record<string, string> {
  const settings = parseToml(runtime.runtimeConfig ?? '');
  return {
    [CONTAINERD_CONFIG_FILE]: formatToml(mergeRecords(ownSettings(runtime, settings.version), settings)),
    [`${NODE_ROOT}/cni/pods.conflist`]: JSON.stringify({
      cniVersion: '0.4.0',
      name: 'pods',
      plugins: [
        { type: 'ptp', ipam: { type: 'host-local', subnet: '10.88.0.0/16', routes: [{ dst: '0.0.0.0/0' }] } },
      ],
    }),
  };
}

/** containerd skips a key that it does not know, and the variant would then be its baseline under another name. */
export async function requireKnownSettings(shell: Pick<NodeShell, 'run'>, config: string): Promise<void> {
  const refuse = (problem: string): Error =>
    new NodebenchError('input', `containerd ${problem}.`, {
      hint: 'Correct the file that `runtime.config` names, or choose another `runtime.containerd`.',
    });
  const { exitCode, stdout } = await shell.run([...CONTAINERD_COMMAND, 'config', 'dump']);
  if (exitCode !== 0) throw refuse(`refuses its settings: ${stdout.trim().split('\n').at(-1)}`);
  const [asked, effective] = [parseToml(config), parseToml(stdout.replace(/^time=.*/gm, ''))];
  // containerd 2 moves the keys of version 2 elsewhere, but logs those that it skips.
  const unknown =
    asked.version === effective.version
      ? keysMissingFrom(effective, asked)
      : Array.from(stdout.matchAll(/Ignoring unknown key.* key=("[^"]+"|\S+)/g), (match) => match[1]);
  if (unknown.length > 0) throw refuse(`does not know the setting ${unknown.join(', ')}`);
}

function keysMissingFrom(effective: unknown, asked: TomlTable): string[] {
  return Object.entries(asked).flatMap(([key, value]) => {
    if (!isRecord(effective) || !(key in effective)) return [key];
    return isRecord(value) ? keysMissingFrom(effective[key], value).map((inner) => `${key}.${inner}`) : [];
  });
}

/** Version 3 of the format, which only containerd 2 reads, splits the CRI plugin in two. */
function ownSettings({ sandboxImage, runtimeMetrics }: RuntimeOptions, version: unknown = 2n): TomlTable {
  const cri = {
    // It would load a profile into the host's kernel.
    disable_apparmor: true,
    // Without CAP_SYS_RESOURCE, lowering the OOM score fails every sandbox.
    restrict_oom_score_adj: true,
    cni: { bin_dir: `${NODE_ROOT}/files`, conf_dir: `${NODE_ROOT}/cni` },
    // containerd 1 forgets the default as soon as a user sets any option of runc.
    containerd: { runtimes: { runc: { runtime_type: 'io.containerd.runc.v2' } } },
  };
  return {
    version,
    // It would create /opt/containerd on the host.
    disabled_plugins: ['io.containerd.internal.v1.opt'],
    // Serves profiles, to root only, and costs nothing until it is asked.
    debug: { address: CONTAINERD_DEBUG_SOCKET },
    metrics: { address: runtimeMetrics ? `${NODE_ADDRESS}:${CONTAINERD_METRICS_PORT}` : '' },
    plugins: {
      ...(version === 2n
        ? { 'io.containerd.grpc.v1.cri': { ...cri, sandbox_image: sandboxImage } }
        : {
            'io.containerd.cri.v1.runtime': { ...cri, cni: { ...cri.cni, bin_dirs: [] } },
            'io.containerd.cri.v1.images': { pinned_images: { sandbox: sandboxImage } },
          }),
      // It would launch the host's own plugins, which may move containers between CPUs.
      'io.containerd.nri.v1.nri': { plugin_path: `${NODE_ROOT}/nri` },
    },
  };
}

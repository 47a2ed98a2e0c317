import { randomBytes } from 'node:crypto';
import { parseDurationMs } from '../../base/duration.js';
import { messageOf, NodebenchError } from '../../base/errors.js';
import type { Machine } from '../../base/machine.js';
import type { ProviderOptions } from '../../experiment/target.js';
import { compilerHere } from '../compiler.js';
import { journalResource } from '../journal.js';
import { ownerLabel } from '../owner.js';
import { EMBEDDED, type Provider, type AcquiredMachine } from '../provider.js';
import type { Reporter } from '../../base/reporter.js';
import { sketchCpus } from '../sketch.js';
import { acquireOverSsh } from '../ssh/acquire.js';
import { tearDown } from '../tear-down.js';
import { bootScript, waitForBoot } from './boot.js';
import { VM_PREFIX, type Cloud, type CloudAccount, type MachineType } from './cloud.js';
import { requireSshClient, VmKeys } from './keys.js';

// A VM gets this many times `timeouts.node` to boot.
const BOOT_TIMEOUT_FACTOR = 5;

/** A provider that rents one VM, and then works as `ssh` does. */
export function cloudProvider(
  name: string,
  open: (options: ProviderOptions, signal: AbortSignal) => Promise<Cloud>,
): Provider {
  // Each call of a vendor's CLI takes seconds, and a run inspects before it acquires.
  const descriptions = new WeakMap<ProviderOptions, { cloud: Cloud; machineType: MachineType }>();
  async function describeVm(
    options: ProviderOptions,
    reporter: Reporter,
  ): Promise<{ cloud: Cloud; machineType: MachineType }> {
    if (!descriptions.has(options)) {
      const cloud = await open(options, reporter.signal);
      const machineType = await cloud.describe(reporter.signal);
      checkMachineType(options, cloud, machineType, reporter);
      descriptions.set(options, { cloud, machineType });
    }
    return descriptions.get(options)!;
  }
  return {
    name,
    capabilities: EMBEDDED,
    async inspect(options, reporter) {
      const { cloud, machineType } = await describeVm(options, reporter);
      reporter.onProgress(
        `Assuming one socket and NUMA node: ${cloud.target.machineType} in ${cloud.where} shows its layout only once it runs.`,
      );
      return expectedMachine(cloud, machineType);
    },
    async acquire(options, reporter) {
      const { cloud, machineType } = await describeVm(options, reporter);
      return rentVm(cloud, machineType, options, reporter);
    },
  };
}

/** Deletes a VM, or says what that failure costs and how to finish. */
export async function deleteVm(account: CloudAccount, name: string): Promise<void> {
  try {
    await account.remove(name);
  } catch (cause) {
    const message = `VM ${name} in ${account.where} was NOT DELETED, and may be costing money. ${messageOf(cause)}`;
    const advice = cause instanceof NodebenchError && cause.hint ? `${cause.hint}\n` : '';
    const hint = `${advice}Finish with \`nodebench cleanup\`, or with:\n  ${account.removalCommand(name)}`;
    throw new NodebenchError('run', message, { hint, cause });
  }
}

function checkMachineType(
  options: ProviderOptions,
  { target }: Cloud,
  type: MachineType,
  { onWarning }: Reporter,
): void {
  if ((target.threadsPerCore ?? 1) > type.threadsPerCore) {
    const message = `${target.machineType} has one thread per core.`;
    throw options.refuse('threadsPerCore', message, 'Remove this key, or choose another type.');
  }
  if (type.burstable) {
    const message = `${target.machineType} has shared or burstable CPUs, whose speed changes during a run. Choose a type with whole CPUs.`;
    onWarning({ code: 'burstable-machine', message });
  }
}

function expectedMachine({ target }: Cloud, type: MachineType): Machine {
  const { architecture, cores, memoryBytes } = type;
  const cpus = sketchCpus(cores * (target.threadsPerCore ?? type.threadsPerCore), cores);
  return { architecture, cpuModel: target.machineType, cpus, memoryBytes, kernel: '', cgroupVersion: 2 };
}

async function rentVm(
  cloud: Cloud,
  machineType: MachineType,
  options: ProviderOptions,
  reporter: Reporter,
): Promise<AcquiredMachine> {
  const { signal, onProgress } = reporter;
  const { target, where } = cloud;
  const name = VM_PREFIX + randomBytes(6).toString('hex');
  const lifetimeMs = parseDurationMs(target.maxLifetime)!;
  await requireSshClient();
  const needsCompiler = !(await compilerHere(machineType.architecture, options.compiler));

  const undo: (() => Promise<void>)[] = [];
  const release = (): Promise<void> => unwind(undo);
  try {
    const keys = await VmKeys.inNewFolder(name);
    undo.push(() => keys.remove());
    const remove = { command: ['rm', '-rf', '--', keys.folder] };
    const keysEntry = await journalResource({ kind: 'SSH keys', description: keys.folder, remove });
    undo.unshift(() => keysEntry.forget());

    const description = `${name} in ${where}`;
    const vmEntry = await journalResource({
      kind: 'VM',
      description,
      remove: { cloud: cloud.place, vm: name },
    });
    const expiresAtMs = Date.now() + lifetimeMs;
    undo.push(async () => {
      if (Date.now() > expiresAtMs) {
        const message = `The VM reached its lifetime of ${target.maxLifetime}. Raise \`target.maxLifetime\`.`;
        reporter.onWarning({ code: 'vm-expired', message });
      }
      onProgress(`Deleting VM ${name}`);
      await tearDown(() => deleteVm(cloud, name), reporter, 'vm-not-deleted');
      await vmEntry.forget();
    });

    onProgress(`Creating VM ${description} (${target.machineType}, for at most ${target.maxLifetime})`);
    const order = {
      name,
      machineType,
      keys,
      owner: await ownerLabel(),
      lifetimeSeconds: Math.ceil(lifetimeMs / 1000),
      bootScript: bootScript({ needsCompiler }),
    };
    const vm = await cloud.create(order, signal);
    onProgress(`Waiting for SSH at ${vm.address}`);
    const timeoutMs = Math.min(lifetimeMs, BOOT_TIMEOUT_FACTOR * options.timeouts.nodeMs);
    const connection = await waitForBoot(vm, keys, { timeoutMs, hint: cloud.unreachableHint, signal });
    const acquired = await acquireOverSsh(connection, options, reporter);
    undo.push(() => acquired.release());
    return { machine: acquired.machine, open: (...given) => acquired.open(...given), release };
  } catch (error) {
    // A failed delete is the error to end on, but it must not hide what went wrong first.
    await release().catch((failure: unknown) => {
      reporter.onWarning({ code: 'vm-failed', message: messageOf(error) });
      throw failure;
    });
    throw error;
  }
}

/** Runs every step, last first. The last failure wins, as with nested `finally` blocks. */
async function unwind(steps: (() => Promise<void>)[]): Promise<void> {
  const step = steps.pop();
  if (step) await step().finally(() => unwind(steps));
}

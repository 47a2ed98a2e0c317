import { z } from 'zod';
import type { Architecture } from '../../cluster/binaries/binary.js';
import type { CloudTarget } from '../../job/targets/cloud.js';
import type { VmKeys } from './keys.js';

export const VM_PREFIX = 'nodebench-';
export const VM_USER = 'nodebench';
export const OWNER_LABEL = 'nodebench-owner';

/** Where VMs are made, with every default filled in, so that a later change of the CLI's settings cannot hide one. */
export const cloudPlaceSchema = z.discriminatedUnion('provider', [
  z.object({ provider: z.literal('gce'), project: z.string(), zone: z.string() }),
  z.object({
    provider: z.literal('ec2'),
    account: z.string(),
    region: z.string(),
    profile: z.string().optional(),
  }),
]);
export type CloudPlace = z.infer<typeof cloudPlaceSchema>;

export interface MachineType {
  architecture: Architecture;
  cores: number;
  /** As the vendor sells it, before the job's `threadsPerCore`. */
  threadsPerCore: number;
  memoryBytes: number;
  /** Its CPUs are rationed by credits, or shared with other customers. */
  burstable: boolean;
}

export interface VmOrder {
  name: string;
  machineType: MachineType;
  /** The value of the owner label. */
  owner: string;
  lifetimeSeconds: number;
  keys: VmKeys;
  /** A shell script to run once as root. */
  bootScript: string;
}

export interface Vm {
  address: string;
  /** As "TYPE BASE64". Empty until the VM has some. */
  hostKeys(signal: AbortSignal): Promise<string[]>;
}

export interface LabelledVm {
  name: string;
  owner: string;
}

/** The VMs in one place. */
export interface CloudAccount {
  place: CloudPlace;
  /** How messages name the place. */
  where: string;
  /** Everyone's nodebench VMs. */
  list(signal: AbortSignal): Promise<LabelledVm[]>;
  /** Deletes a VM and all that was made for it. Succeeds when there is nothing. It cannot be aborted. */
  remove(name: string): Promise<void>;
  /** A shell command that ends the charges for a VM. */
  removalCommand(name: string): string;
}

/** What differs between vendors, for one job's target. */
export interface Cloud extends CloudAccount {
  target: CloudTarget;
  /** What to check when a VM does not answer. */
  unreachableHint: string;
  describe(signal: AbortSignal): Promise<MachineType>;
  /** Whatever this leaves when it fails, `remove` must find by the order's name. */
  create(order: VmOrder, signal: AbortSignal): Promise<Vm>;
}

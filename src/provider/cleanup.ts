import { messageOf, NodebenchError } from '../base/errors.js';
import { withDeadline } from '../base/waiting.js';
import { findNodes, removeNode } from '../cluster/leftovers.js';
import { runOrThrow, type Host } from '../host/host.js';
import { localHost } from '../host/local.js';
import { SshHost } from '../host/ssh.js';
import type { ProviderOptions } from '../experiment/target.js';
import type { CloudAccount, CloudPlace } from './cloud/cloud.js';
import { ec2Account, locateEc2 } from './cloud/ec2-account.js';
import { gceAccount, locateGce } from './cloud/gce-account.js';
import { deleteVm } from './cloud/life-cycle.js';
import { readJournal, type JournalEntry, type Resource } from './journal.js';
import { stateOf, stateOfLabel, type OwnerState } from './owner.js';
import type { Reporter } from '../base/reporter.js';
import { sshAddressOf } from './ssh/provider.js';

const REMOVAL_TIMEOUT_MS = 10 * 60_000;
const API_TIMEOUT_MS = 60_000;

export type CleanupEvent =
  | { outcome: 'removed' | 'removable'; what: string }
  | { outcome: 'kept'; what: string; reason: string }
  | { outcome: 'failed'; error: unknown };

export interface CleanupOptions extends Reporter {
  dryRun: boolean;
  onEvent: (event: CleanupEvent) => void;
}

interface Leftover {
  what: string;
  /** Why it must stay. Undefined when a dead run of this user left it. */
  keptBecause: string | undefined;
  remove(): Promise<void>;
}

const STILL_RUNNING = 'its run is still going';
const KEPT_BECAUSE: Record<OwnerState, string | undefined> = {
  dead: undefined,
  alive: STILL_RUNNING,
  elsewhere: 'it was made on another machine or in another container',
};

/** Looks in the journal, on this machine, and at each job's target. One failure does not stop the rest. */
export async function cleanUp(targets: readonly ProviderOptions[], options: CleanupOptions): Promise<void> {
  const { dryRun, signal, onEvent } = options;
  async function attempt(work: () => Promise<void>): Promise<void> {
    signal.throwIfAborted();
    await work().catch((error: unknown) => {
      if (error === signal.reason) throw error;
      onEvent({ outcome: 'failed', error });
    });
  }
  // A VM can be both in the journal and labelled.
  const seen = new Set<string>();
  async function sweep(found: Promise<Leftover[]>): Promise<void> {
    for (const leftover of await found) {
      const { what, keptBecause } = leftover;
      if (seen.has(what)) continue;
      seen.add(what);
      if (keptBecause) onEvent({ outcome: 'kept', what, reason: keptBecause });
      else if (dryRun) onEvent({ outcome: 'removable', what });
      else await attempt(() => leftover.remove().then(() => onEvent({ outcome: 'removed', what })));
    }
  }
  async function sweepTarget(place: ProviderOptions): Promise<void> {
    const { target } = place;
    if (target.provider === 'gce')
      await sweep(labelledIn(gceAccount(await locateGce(target, signal)), signal));
    if (target.provider === 'ec2')
      await sweep(labelledIn(ec2Account(await locateEc2(target, signal)), signal));
    if (target.provider === 'ssh') {
      const host = await SshHost.connect(sshAddressOf(place), { signal });
      await sweep(nodesOn(host)).finally(() => host.close());
    }
  }

  await attempt(() => sweep(inJournal(options)));
  if (process.platform === 'linux') await attempt(() => sweep(nodesOn(localHost)));
  for (const place of targets) await attempt(() => sweepTarget(place));
}

let lastSweep: Promise<unknown> = Promise.resolve();

/** Tidies up before a run. What cannot be removed is a warning, since the run needs none of it. */
export function removeJournalledLeftovers(reporter: Reporter): Promise<void> {
  // The targets of one job start together, and must not all delete the same VM.
  const sweep = lastSweep.then(async () => {
    // A user without a home folder has no journal to read.
    for (const leftover of await inJournal(reporter).catch(() => [])) {
      if (leftover.keptBecause || reporter.signal.aborted) continue;
      reporter.onProgress(`Removing ${leftover.what}, which an earlier run left`);
      const deadline = {
        what: `${leftover.what} to be removed`,
        timeoutMs: REMOVAL_TIMEOUT_MS,
        signal: reporter.signal,
      };
      await withDeadline(deadline, () => leftover.remove()).catch((error: unknown) => {
        if (reporter.signal.aborted) return;
        reporter.onWarning({ code: 'leftover', message: `${messageOf(error)}\nRun \`nodebench cleanup\`.` });
      });
    }
  });
  lastSweep = sweep.catch(() => undefined);
  return sweep;
}

async function inJournal({ onWarning }: Reporter): Promise<Leftover[]> {
  const leftovers = (await readJournal(onWarning)).map(async (entry) => {
    const what = `${entry.kind} ${entry.description}`;
    return {
      what,
      keptBecause: KEPT_BECAUSE[await stateOf(entry.owner)],
      remove: () => removeEntry(entry, what),
    };
  });
  return Promise.all(leftovers);
}

async function removeEntry(entry: JournalEntry, what: string): Promise<void> {
  try {
    await removeResource(entry.remove, what);
  } catch (cause) {
    const advice = cause instanceof NodebenchError && cause.hint ? `${cause.hint}\n` : '';
    const hint = `${advice}If it no longer exists, delete ${entry.path}.`;
    throw new NodebenchError('run', `Cannot remove ${what}. ${messageOf(cause)}`, { hint, cause });
  }
  await entry.forget();
}

async function removeResource(remove: Resource['remove'], what: string): Promise<void> {
  if ('command' in remove)
    await runOrThrow(localHost, remove.command, `deleting ${what}`, { timeoutMs: REMOVAL_TIMEOUT_MS });
  else if ('cloud' in remove) await deleteVm(accountAt(remove.cloud), remove.vm);
  else {
    const { KubeClient } = await import('../kube/client.js');
    const client = new KubeClient({ path: remove.kubeconfig, context: remove.context }, API_TIMEOUT_MS);
    await client.remove(`/api/v1/namespaces/${remove.namespace}`).finally(() => client.close());
  }
}

function accountAt(place: CloudPlace): CloudAccount {
  return place.provider === 'gce' ? gceAccount(place) : ec2Account(place);
}

async function nodesOn(host: Host): Promise<Leftover[]> {
  const reasons = {
    dead: undefined,
    live: `${STILL_RUNNING}, or began within a minute`,
    foreign: "it is another user's",
  };
  return (await findNodes(host)).map(({ name, state }) => ({
    what: `node ${name} on ${host.name}`,
    keptBecause: reasons[state],
    remove: () => removeNode(host, name),
  }));
}

async function labelledIn(account: CloudAccount, signal: AbortSignal): Promise<Leftover[]> {
  const leftovers = (await account.list(signal)).map(async ({ name, owner }) => {
    const state = await stateOfLabel(owner);
    const unknownOwner = `another user, machine or boot made it. If it is yours, run:\n  ${account.removalCommand(name)}`;
    return {
      what: `VM ${name} in ${account.where}`,
      keptBecause: state === 'elsewhere' ? unknownOwner : KEPT_BECAUSE[state],
      remove: () => deleteVm(account, name),
    };
  });
  return Promise.all(leftovers);
}

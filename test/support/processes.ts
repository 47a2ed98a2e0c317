import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { localHost } from '../../src/host/local.js';

const POLL_MS = 20;

/** Undefined once it has ended. The fields are those of proc(5). */
export function processOf(pid) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const [state, parent, ...later] = rest.split(' ');
    if (state === 'Z') return undefined;
    return { pid, name, parent: Number(parent), isStopped: state === 'T', startTicks: Number(later[17]) };
  } catch {
    return undefined;
  }
}

/** The processes below one that the test started, so that it signals nothing else. */
export function descendantsOf(rootPid) {
  const all = readdirSync('/proc').flatMap((entry) => (Number(entry) && processOf(Number(entry))) || []);
  const below = (pid) =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(rootPid);
}

/** Polls for as long as the command lives, and else fails with what it printed. */
export async function whileRunning(command, find) {
  for (;;) {
    const isOver = !processOf(command.pid);
    const found = find();
    if (found) return found;
    if (isOver) throw new Error(`It ended before ${find}:\n${(await command).stderr}`);
    await sleep(POLL_MS);
  }
}

/** Waits for the command, or a process below it, to match. */
export function processIn(command, matches) {
  return whileRunning(command, () =>
    [processOf(command.pid), ...descendantsOf(command.pid)].filter(Boolean).find(matches),
  );
}

/** The daemon of this name on the same embedded node as a process of a pod. */
export function daemonBeside(member, name) {
  const init = (each) => (each.name === 'init' ? each : init(processOf(each.parent)));
  return descendantsOf(init(member).pid).find(named(name));
}

/** A kubelet's name ends in part of its digest. */
export function named(wanted) {
  return ({ name }) => name.replace(/^kubelet-.*/, 'kubelet') === wanted;
}

export function commandLineOf({ pid }) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** A node's processes belong to root. */
export async function send(signal, ...processes) {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'EPERM') continue;
      await localHost.run([...(await localHost.rootPrefix()), 'kill', '-s', signal.slice(3), `${pid}`]);
    }
  }
}

export function allowedCpusOf(pid) {
  return /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
}

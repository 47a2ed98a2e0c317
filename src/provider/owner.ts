import { readFile, readlink } from 'node:fs/promises';
import { hostname } from 'node:os';
import { z } from 'zod';
import { digestOf } from '../base/digest.js';
import { localHost } from '../host/local.js';

/** A process, told apart from any later one that gets its number. */
export const ownerSchema = z.object({ host: z.string(), pid: z.int().positive(), started: z.string() });
export type Owner = z.infer<typeof ownerSchema>;

/** `elsewhere`: on another machine or in another container, where we cannot look. */
export type OwnerState = 'alive' | 'dead' | 'elsewhere';

// In /proc/PID/stat, counted from the state, which follows the command's name (proc(5)).
const START_TIME_FIELD = 19;

export async function thisProcess(): Promise<Owner> {
  return { host: await thisHost(), pid: process.pid, started: (await startOf(process.pid)) ?? '' };
}

export async function stateOf({ host, pid, started }: Owner): Promise<OwnerState> {
  if (host !== (await thisHost())) return 'elsewhere';
  return (await startOf(pid)) === started ? 'alive' : 'dead';
}

/** This process as a cloud label, which reveals no names. */
export async function ownerLabel(): Promise<string> {
  return `${await thisSession()}-${process.pid}-${shortDigest(await startOf(process.pid))}`;
}

export async function stateOfLabel(label: string): Promise<OwnerState> {
  const [session, pid, started] = label.split('-');
  if (session !== (await thisSession())) return 'elsewhere';
  return shortDigest(await startOf(Number(pid))) === started ? 'alive' : 'dead';
}

// Strangers in one cloud account can share a host name and a user number, but not a boot.
async function thisSession(): Promise<string> {
  return shortDigest(`${await thisHost()} ${await thisBoot()} ${process.getuid?.()}`);
}

function shortDigest(text = ''): string {
  return digestOf(text).slice(-16);
}

async function thisBoot(): Promise<string> {
  return process.platform === 'linux'
    ? (await readFile('/proc/sys/kernel/random/boot_id', 'utf8')).trim()
    : (await localHost.run(['sysctl', '-n', 'kern.bootsessionuuid'])).stdout;
}

// Containers can share a host name and a home folder, and still number their processes apart.
async function thisHost(): Promise<string> {
  return process.platform === 'linux' ? `${hostname()} ${await readlink('/proc/self/ns/pid')}` : hostname();
}

async function startOf(pid: number): Promise<string | undefined> {
  if (process.platform !== 'linux') {
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    return (await localHost.run(['ps', '-o', 'lstart=', '-p', `${pid}`], { env })).stdout.trim() || undefined;
  }
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined);
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  return `${await thisBoot()} ${fields[START_TIME_FIELD]}`;
}

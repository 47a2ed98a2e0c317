import { readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { execaSync } from 'execa';

const FIND_NODES = ['/sys/fs/cgroup', '-type', 'd', '-name', 'nodebench-node-????????', '-prune'];

/**
 * Returns what tells the most that one node has held: its processes' own memory and its files, with a trial's pods.
 * It looks when the run reports a trial, so that it disturbs few.
 */
export function watchNodeMemory(progress: Readable): () => number {
  let [files, mostBytes] = [[] as string[], 0];
  progress.on('data', (text: Buffer) => {
    if (!text.includes('left)')) return;
    if (files.length === 0) {
      const nodes = execaSync('find', FIND_NODES, { reject: false }).stdout.split('\n');
      files = nodes.map((node) => `${node}/memory.stat`);
    }
    mostBytes = Math.max(mostBytes, ...files.map(heldBytes));
  });
  return () => mostBytes / 1e6;
}

function heldBytes(file: string): number {
  try {
    const text = readFileSync(file, 'utf8');
    const figure = (name: string) => Number(new RegExp(`^${name} (\\d+)`, 'm').exec(text)?.[1]);
    return figure('total_rss') + figure('total_shmem') || figure('anon') + figure('shmem');
  } catch {
    // Another hierarchy's cgroup, or a node that has ended.
    return 0;
  }
}

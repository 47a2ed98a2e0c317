import { readdirSync, readFileSync } from 'node:fs';

/** The processes below one that the test started, so that it signals nothing else. */
export function descendantsOf(rootPid) {
  const all = readdirSync('/proc').flatMap((pid) => {
    try {
      const [, name, parent] = /\((.*)\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
      return /^\d+$/.test(pid) ? [{ pid: Number(pid), name, parent: Number(parent) }] : [];
    } catch {
      return [];
    }
  });
  const below = (pid) =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(rootPid);
}

export function allowedCpusOf(pid) {
  return /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
}

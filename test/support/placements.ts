/** A container on these CPUs whose quota is as expected, unless `seen` says otherwise. */
export function sighting(cpus, expected, seen = {}, subject = 'it') {
  const { cpus: quota_cpus = 0, periodMs: quota_period_ms = 100 } = expected.quota ?? {};
  return {
    subject,
    expected,
    seen: { cpus, memory_nodes: '0', quota_cpus, quota_period_ms, seccomp: 0, ...seen },
  };
}

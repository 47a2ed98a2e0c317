/** Takes about a second on plain processes. */
export const SMALL_JOB = {
  name: 'small',
  target: { provider: 'process' },
  rounds: 2,
  variants: [{ name: 'a' }, { name: 'b' }],
  scenarios: ['alone'],
  workloads: [{ name: 'npb-cg', params: { class: 'S' }, cpus: 1 }],
};

import { stringify } from 'yaml';
import { parseJob } from '../../../src/job/load.js';
import { YamlFile } from '../../../src/job/yaml-file.js';

export const TARGET = { provider: 'kubeconfig', path: 'config', context: 'lab' };

export function jobOf(keys = {}, path = 'job.yaml') {
  const job = { target: TARGET, variants: [{ name: 'a' }], workloads: [{ name: 'npb-cg' }], ...keys };
  return parseJob(new YamlFile(path, stringify(job)));
}

import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { STANDARD_SOURCES } from '../../src/collect/standard-sources.js';
import { builtInJobNames } from '../../src/job/load.js';
import { EXPORTERS } from '../../src/report/export/formats.js';
import { definitionSchema } from '../../src/workload/definition.js';

const readYaml = (path: string): unknown => parse(readFileSync(packagePath(path), 'utf8'), { merge: true });

export function readyJobs(): string {
  const lines = builtInJobNames()
    .toSorted()
    .map((name) => {
      const { description } = readYaml(`jobs/${name}.yaml`) as { description: string };
      return `- [\`${name}\`](../../jobs/${name}.yaml): ${description}`;
    });
  return lines.join('\n');
}

export function builtInWorkloads(): string {
  const files = readdirSync(packagePath('workloads'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('/workload.yaml'))
    .toSorted();
  const lines = files.map((file) => {
    const { name, description, params } = definitionSchema.parse(readYaml(`workloads/${file}`));
    const defaults = Object.entries(params).map(
      ([key, param]) => `\`${key}${param.default === undefined ? '' : `=${param.default}`}\``,
    );
    return `- [\`${name}\`](../../workloads/${file}): ${description} ${defaults.join(', ')}`;
  });
  return lines.join('\n');
}

export function builtInSources(): string {
  const lines = Object.entries(STANDARD_SOURCES).map(([name, { port, path = '/metrics', metrics = {} }]) => {
    const names = Object.keys(metrics).map((metric) => `\`${metric}\``);
    return `- \`${name}\`, at \`${port ? `:${port}` : ''}${path}\`: ${names.join(', ')}.`;
  });
  return lines.join('\n');
}

export function exportFormats(): string {
  return Object.entries(EXPORTERS)
    .map(([name, { summary }]) => `- \`${name}\`: ${summary}.`)
    .join('\n');
}

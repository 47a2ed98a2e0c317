import { readdirSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { packagePath } from '../../src/base/package.js';
import { builtInSources, builtInWorkloads, exportFormats, readyJobs } from './catalogues.js';
import { commandSections } from './commands.js';
import { keySections } from './keys.js';

/** What stands between `<!-- generated:NAME -->` and `<!-- end -->` in a page. */
export const PARTS: Record<string, () => string> = {
  commands: commandSections,
  keys: keySections,
  jobs: readyJobs,
  workloads: builtInWorkloads,
  sources: builtInSources,
  exports: exportFormats,
};

export function referencePages(): string[] {
  const folder = packagePath('docs/reference');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);
}

/** A page's text with its generated parts written anew. */
export async function refreshed(text: string): Promise<string> {
  if (!text.includes('<!-- generated:')) return text;
  const filled = text.replaceAll(/<!-- generated:(\S+) -->.*?<!-- end -->/gs, (_, name: string) => {
    const write = PARTS[name];
    if (!write) throw new Error(`No part is named ${name}. Use one of: ${Object.keys(PARTS).join(', ')}.`);
    return `<!-- generated:${name} -->\n\n${write()}\n\n<!-- end -->`;
  });
  return format(filled, { ...(await resolveConfig(packagePath('README.md'))), parser: 'markdown' });
}

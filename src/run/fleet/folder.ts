import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import type { Fleet } from '../../job/fleet.js';
import { MAX_SEED } from '../../job/schema.js';
import { readFleet, readFleetIndex, type FleetResult } from '../../result/fleet.js';
import { RUN_FILE } from '../../result/format.js';
import { holdsFleet, TARGETS_FILE } from '../../result/reader.js';
import { claimResultFolder } from '../../result/writer.js';
import { REPORT_FILE, writeArtefacts } from '../artefacts.js';
import { defaultDirectory, newestDirectory, OTHER_FOLDER_HINT } from '../recording.js';
import type { RunOptions } from '../run.js';

/** The job's folder, and the seed that all its targets share, so that one command repeats the whole run. */
export async function claimFleetFolder(
  { name, targets }: Fleet,
  { out, resume }: Pick<RunOptions, 'out' | 'resume'>,
): Promise<{ directory: string; seed: number }> {
  const directory = out ?? (resume ? await newestDirectory(name, TARGETS_FILE) : defaultDirectory(name));
  if (existsSync(join(directory, RUN_FILE))) {
    throw new NodebenchError('input', `${directory} already holds the result set of a single target.`, {
      hint: 'Choose another --out.',
    });
  }
  const earlier = holdsFleet(directory) ? await readFleetIndex(directory) : undefined;
  if (!resume) {
    const used = [...targets, ...(earlier?.targets ?? [])].map((target) => join(directory, target.name));
    for (const folder of used.filter(existsSync)) await claimResultFolder(folder, OTHER_FOLDER_HINT);
  }
  await claimResultFolder(directory, OTHER_FOLDER_HINT);
  const seed = targets[0]!.job.spec.seed ?? (resume ? earlier?.seed : undefined) ?? randomInt(MAX_SEED);
  return { directory, seed };
}

/** Writes the derived files of every target, and of the whole job. */
export async function finishFleetFolder(directory: string): Promise<FleetResult> {
  const fleet = await readFleet(directory);
  for (const { set } of fleet.targets) if (set) await writeArtefacts(set);
  const { checkFleet } = await import('../../analysis/fleet.js');
  const { renderFleetJunit } = await import('../../report/fleet-junit.js');
  const { renderFleetReport } = await import('../../report/html/fleet-page.js');
  await writeFile(join(directory, 'junit.xml'), renderFleetJunit(checkFleet(fleet), {}));
  await writeFile(join(directory, REPORT_FILE), renderFleetReport(fleet, { linked: true }));
  return fleet;
}

import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import type { Fleet } from '../../job/fleet.js';
import { MAX_SEED } from '../../job/schema.js';
import { readFleet, readFleetIndex, type FleetResult } from '../../result/fleet.js';
import { holdsFleet, holdsRun } from '../../result/reader.js';
import { claimResultFolder, replaceFile, requireWritable } from '../../result/writer.js';
import { JUNIT_FILE, refuseForeignReport, REPORT_FILE, writeArtefacts } from '../artefacts.js';
import { OTHER_FOLDER_HINT } from '../folder.js';

/** Returns the seed that all the job's targets share, so that one command repeats the whole run. */
export async function claimFleetFolder(
  { targets }: Fleet,
  directory: string,
  resume = false,
): Promise<number> {
  if (holdsRun(directory)) {
    throw new NodebenchError('input', `${directory} already holds the result set of a single target.`, {
      hint: 'Choose another --out.',
    });
  }
  const earlier = holdsFleet(directory) ? await readFleetIndex(directory) : undefined;
  if (!resume) {
    const used = [...targets, ...(earlier?.targets ?? [])].map((target) => join(directory, target.name));
    for (const folder of used.filter(existsSync)) await claimResultFolder(folder, OTHER_FOLDER_HINT);
  }
  for (const name of ['', ...targets.map((target) => target.name)])
    await refuseForeignReport(join(directory, name));
  await requireWritable(directory);
  return targets[0]!.job.spec.seed ?? (resume ? earlier?.seed : undefined) ?? randomInt(MAX_SEED);
}

/** Writes the derived files of every target, and of the whole job. */
export async function finishFleetFolder(directory: string): Promise<FleetResult> {
  const fleet = await readFleet(directory);
  for (const { set } of fleet.targets) if (set) await writeArtefacts(set);
  const { checkFleet } = await import('../../analysis/fleet.js');
  const { renderFleetJunit } = await import('../../report/fleet-junit.js');
  const { renderFleetReport } = await import('../../report/html/fleet-page.js');
  await replaceFile(join(directory, JUNIT_FILE), renderFleetJunit(checkFleet(fleet), {}));
  await replaceFile(join(directory, REPORT_FILE), renderFleetReport(fleet, { linked: true }));
  return fleet;
}

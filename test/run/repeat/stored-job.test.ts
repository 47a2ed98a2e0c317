import { expect, test } from 'vitest';
import { builtInJobNames, loadJob } from '../../../src/job/load.js';
import { loadStoredJob } from '../../../src/run/repeat/stored-job.js';
import { savedSet, syntheticSet } from '../../support/result-sets.js';

test.for(builtInJobNames())('the job %s reads back as it was stored', async (name, context) => {
  const { spec, file } = await loadJob(name);
  const run = { name: spec.name, job: spec, command: ['run', name] };
  const directory = await savedSet(context, syntheticSet({ run }));
  const notes = [];
  const job = await loadStoredJob(directory, {}, (note) => notes.push(note));
  expect([job.spec, job.file.path, notes]).toEqual([spec, file.path, []]);
});

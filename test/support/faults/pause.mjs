// Loaded into a run with --import. It stops the run when a new version of the file that PAUSE_BEFORE names has
// been written, but is not yet in place.
import files from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';

const { rename } = files;
let hasPaused = false;
files.rename = (from, to) => {
  if (!hasPaused && basename(to) === process.env.PAUSE_BEFORE) {
    hasPaused = true;
    process.kill(process.pid, 'SIGSTOP');
  }
  return rename(from, to);
};
syncBuiltinESMExports();

import { join } from 'node:path';

/** The path of an outside data file. Skips the calling test when that data is not on this machine. */
export function sharedData(context, relativePath) {
  const root = process.env.NODEBENCH_TEST_DATA;
  if (!root) context.skip('set NODEBENCH_TEST_DATA to the folder of outside test data');
  return join(root, relativePath);
}

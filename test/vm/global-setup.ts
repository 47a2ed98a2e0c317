import { startGuest } from './guest.js';

/** Boots one guest for all the files, unless NODEBENCH_TEST_GUEST names the SSH config file of a held one. */
export async function setup() {
  if (process.env.NODEBENCH_TEST_GUEST) return undefined;
  const guest = await startGuest();
  process.env.NODEBENCH_TEST_GUEST = guest.sshConfigFile;
  return () => guest.stop();
}
